package webhook

import (
	"context"

	"fingertrackid.dev/ftid/internal/store"
)

// fanOut moves one batch of messages from the outbox to their endpoints' queues, and wakes those
// couriers. It reports whether more may be waiting.
func (w *Worker) fanOut(ctx context.Context) (more bool, err error) {
	step, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	now := w.now()
	messages, err := w.store.Outbox(step, w.outbox.from(now), store.PacedBatch)
	if err == nil && len(messages) > 0 {
		err = w.move(step, messages)
	}
	if err != nil {
		return false, err
	}
	for _, m := range messages {
		for _, id := range m.WebhookIDs {
			w.courier(m.ApplicationID, id).wake(ctx)
		}
	}
	if more = len(messages) == store.PacedBatch; !more {
		w.outbox.drained(now)
	}
	return more, nil
}

// move reads the assessments with no lock, so that no request waits for it. If one is erased before
// the commit, the commit fails, and the next try drops that message.
func (w *Worker) move(ctx context.Context, messages []store.Message) error {
	refs := make([]store.DeliveryRef, len(messages))
	for i, m := range messages {
		refs[i] = store.DeliveryRef{ApplicationID: m.ApplicationID, AssessmentKey: m.AssessmentKey}
	}
	rows, err := w.store.Answers(ctx, refs)
	if err != nil {
		return err
	}
	stored, now := answersOf(rows), w.now()
	return w.store.Update(ctx, "webhook-fan-out", func(ctx context.Context, txn *store.Txn) error {
		taken, err := txn.TakeMessages(ctx, messages)
		for _, m := range taken {
			d := store.Delivery{
				ApplicationID: m.ApplicationID, AssessmentKey: m.AssessmentKey,
				Revision: m.Revision, Decision: m.Decision, QueuedAt: m.QueuedAt,
			}
			composed, live, err := stored.message(d, now)
			if w.complain(ctx, "dropping a webhook message", err); !live {
				continue
			}
			d.MessageID = composed.id
			d.Restart(now)
			for _, d.WebhookID = range m.WebhookIDs {
				txn.PutDelivery(d)
			}
		}
		return err
	})
}

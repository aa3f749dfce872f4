package history

import (
	"context"
	"crypto/rand"
	"time"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
)

// erasedAtOnce is the most events in one commit of an erasure. Each has about five traces.
const erasedAtOnce = store.PacedBatch / 5

// Erasure is the deletion of all that is kept about one subject, but for the tombstones.
type Erasure struct {
	Application string
	Subject     risk.Key
	// Deleted counts each batch.
	Deleted func(what string, count int)
	// Finish adds to the last commit, which finds nothing left but the summary.
	Finish func(context.Context, *store.Txn) error
}

// erased is what one commit has deleted.
type erased struct {
	what  string
	count int
	last  bool
}

// Run deletes a few rows at a time. The flags on destinations stay, with nothing of the subject in
// them. Running it again completes what an interruption left.
func (e Erasure) Run(ctx context.Context, db *store.Store) error {
	for batch := (erased{}); !batch.last; {
		err := store.Paced(ctx, func() (err error) {
			batch, err = store.Transact(ctx, db.Background(), "erase", e.next)
			return err
		})
		if err != nil {
			return err
		}
		if batch.count > 0 {
			e.Deleted(batch.what, batch.count)
		}
	}
	return nil
}

// next takes events first: once they are gone, no feedback can bring back a trace.
func (e Erasure) next(ctx context.Context, txn *store.Txn) (batch erased, err error) {
	err = Within(txn, e.Application, time.Time{}, func(k *Keeper) error {
		reads := eventsOf(e.Subject, Range{Limit: erasedAtOnce, Lock: true})
		reads = append(reads, Read{Range: summaryRange(e.Subject)})
		if err := k.Store.Range(ctx, reads); err != nil {
			return err
		}
		lists, summary := reads[:len(reads)-1], reads[len(reads)-1]
		var events []Trace
		for _, list := range lists {
			events = append(events, list.Found...)
		}
		batch = erased{what: "Events", count: min(len(events), erasedAtOnce)}
		for _, t := range events[:batch.count] {
			txn.DeleteEvent(e.Application, t.ID[:], t.Event.At)
			if err := k.forget(ctx, t.Event); err != nil {
				return err
			}
		}
		if batch.count > 0 {
			return nil
		}
		bindings, err := txn.DeleteBindings(ctx, e.Application, e.Subject[:], store.PacedBatch)
		if batch = (erased{what: "Bindings", count: bindings}); err != nil || bindings > 0 {
			return err
		}
		batch = erased{what: "Subjects", count: len(summary.Found), last: true}
		k.Store.Delete(Key{List: summary.List})
		return e.Finish(ctx, txn)
	})
	return batch, err
}

func (k *Keeper) forget(ctx context.Context, e *Event) error {
	if e.Destination != 0 && e.Outcome == risk.Fraud {
		if err := k.disown(ctx, e.Flag().Key); err != nil {
			return err
		}
	}
	for t := range e.Traces {
		k.Store.Delete(t.Key)
	}
	if e.Device != 0 {
		k.Store.Delete(userKey(e.Device, e.subject()))
	}
	return nil
}

// disown copies a flag under a random key, with its times rounded to the hour.
func (k *Keeper) disown(ctx context.Context, flag Key) error {
	// One instant has few flags, unless a log gave only days.
	const sameInstant = 10_000
	then := Range{List: flag.List, After: flag.At - 1, Before: flag.At + 1, Limit: sameInstant, Lock: true}
	reads := []Read{{Range: then}}
	if err := k.Store.Range(ctx, reads); err != nil {
		return err
	}
	for _, t := range reads[0].Found {
		if t.Key == flag {
			var nobody risk.Key
			_, _ = rand.Read(nobody[:]) // it never fails
			hour := func(i Instant) time.Time { return i.time().Truncate(time.Hour) }
			k.Store.Put(Disowned(flag.Target, nobody, hour(t.At), hour(t.Since), hour(t.Expires), t.Established))
		}
	}
	return nil
}

// Disowned is a flag on a destination that belongs to no event.
func Disowned(destination Target, id risk.Key, at, reported, expires time.Time, established bool) Trace {
	return Trace{
		Key:     Key{List{Kind: Destination, Role: Fraud, Target: destination}, instantOf(at), id},
		Expires: instantOf(expires), Note: Note{Since: instantOf(reported), Established: established},
	}
}

package store

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"time"

	"cloud.google.com/go/spanner"
)

// EventBatch is the most rows that a walk through events fetches at once.
const EventBatch = 500

// EventQuery chooses some of an application's events, backfilled ones included.
type EventQuery struct {
	ApplicationID string
	// Index says which events, and in which order. The zero value gives all of them, newest first.
	Index EventIndex
	// Now leaves out the events that have expired by then.
	Now time.Time
	// From and Until keep the events with From <= SeenAt < Until. Either may be zero.
	From  time.Time
	Until time.Time
	// After resumes behind an event of an earlier walk. It may be zero.
	After EventCursor
	// Batch is how many events the caller expects to take. Zero means all.
	Batch int
}

// EventCursor is an event's place in every order. Events of one instant go by their keys.
type EventCursor struct {
	SeenAt        time.Time
	AssessmentKey []byte
}

// Cursor is where a walk resumes behind this event.
func (e Event) Cursor() EventCursor { return EventCursor{e.SeenAt, e.AssessmentKey} }

// Events walks through the live events that a query chooses, and ends after its first error. Call it
// on a Snapshot. Its cost depends on how many events are taken, and not on how many are stored.
func (r Reader) Events(ctx context.Context, q EventQuery) iter.Seq2[Event, error] {
	if q.Batch <= 0 || q.Batch > EventBatch {
		q.Batch = EventBatch
	}
	return func(yield func(Event, error) bool) {
		var waiting []eventRef
		for w := newWindow(q); !w.done() || len(waiting) > 0; {
			var rows []Event
			var err error
			if len(waiting) < q.Batch && !w.done() {
				waiting, err = w.appendNext(ctx, r, waiting)
			} else {
				n := min(len(waiting), q.Batch)
				rows, err = r.eventRows(ctx, q.ApplicationID, waiting[:n])
				waiting = waiting[n:]
			}
			if err != nil {
				yield(Event{}, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// eventRows fetches the rows of index entries, in the entries' order.
func (r Reader) eventRows(ctx context.Context, application string, refs []eventRef) ([]Event, error) {
	keys := make([]spanner.Key, len(refs))
	for i, ref := range refs {
		keys[i] = spanner.Key{application, ref.AssessmentKey}
	}
	byKey, err := readRows[Event](ctx, r, spanner.KeySetFromKeys(keys...), spanner.ReadOptions{})
	rows := make([]Event, 0, len(byKey))
	for _, ref := range refs {
		at, found := slices.BinarySearchFunc(byKey, ref.AssessmentKey, func(e Event, key []byte) int {
			return bytes.Compare(e.AssessmentKey, key)
		})
		if found {
			rows = append(rows, byKey[at])
		}
	}
	return rows, err
}

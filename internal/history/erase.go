package history

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/stored"
)

const (
	// erasedAtOnce is the most events in one commit of an erasure. Each has about five traces.
	erasedAtOnce = store.PacedBatch / 5
	// plannedAtOnce is how many events of each list are looked up ahead of their commits.
	plannedAtOnce = 100 * erasedAtOnce
)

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
		stretches, err := e.plan(ctx, db.Background().Reader)
		if err != nil {
			return err
		}
		steps := []func(context.Context, *store.Txn) (erased, error){e.rest}
		if len(stretches) > 0 {
			steps = stored.Each(stretches, e.stretch)
		}
		for _, step := range steps {
			err := store.Paced(ctx, func() (err error) {
				batch, err = store.Transact(ctx, db.Background(), "erase", step)
				return err
			})
			if err != nil {
				return err
			}
			if batch.count > 0 {
				e.Deleted(batch.what, batch.count)
			}
		}
	}
	return nil
}

// plan cuts the newest events into stretches of one commit each. A commit then locks only its own, and
// does not pass over all that the others have deleted.
func (e Erasure) plan(ctx context.Context, from store.Reader) (stretches []Range, err error) {
	reads := eventsOf(e.Subject, Range{Limit: plannedAtOnce})
	err = From(from, e.Application).Range(ctx, reads)
	for _, list := range reads {
		for some := range slices.Chunk(list.Found, erasedAtOnce) {
			stretches = append(stretches, Range{
				List: list.List, After: some[len(some)-1].At - 1, Before: some[0].At + 1, Limit: len(some), Lock: true,
			})
		}
	}
	return stretches, err
}

// stretch deletes events. They go first: once they are gone, no feedback can bring back a trace.
func (e Erasure) stretch(r Range) func(context.Context, *store.Txn) (erased, error) {
	return func(ctx context.Context, txn *store.Txn) (erased, error) {
		reads := []Read{{Range: r}}
		err := Within(txn, e.Application, time.Time{}, func(k *Keeper) error {
			err := k.Store.Range(ctx, reads)
			for i := 0; i < len(reads[0].Found) && err == nil; i++ {
				event := reads[0].Found[i].Event
				txn.DeleteEvent(e.Application, event.Key[:], event.At)
				err = k.forget(ctx, event)
			}
			return err
		})
		return erased{what: "Events", count: len(reads[0].Found)}, err
	}
}

// rest deletes the bindings and then the summary, unless another event has come.
func (e Erasure) rest(ctx context.Context, txn *store.Txn) (batch erased, err error) {
	err = Within(txn, e.Application, time.Time{}, func(k *Keeper) error {
		reads := append(eventsOf(e.Subject, Range{Limit: 1, Lock: true}), Read{Range: summaryRange(e.Subject)})
		lists, summary := reads[:len(reads)-1], &reads[len(reads)-1]
		err := k.Store.Range(ctx, reads)
		if batch = (erased{}); err != nil || slices.ContainsFunc(lists, func(r Read) bool { return len(r.Found) > 0 }) {
			return err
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

package history

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
)

// maxLockedRefold is the most events that are folded again while their subject is locked. A longer
// history stays stale, and [CatchUp] folds it outside the lock.
const maxLockedRefold = 256

// outdate notes that a summary lacks a change.
func (k *Keeper) outdate(key risk.Key, s *risk.Subject) {
	s.Upkeep.Stale = true
	s.Upkeep.Amendments++
	k.putSubject(key, s)
}

// eventsOf gives the reads of a subject's events: those of the role Plain, and then the trusted ones.
func eventsOf(subject risk.Key, r Range) []Read {
	r.List = List{Kind: Subject, Role: Plain, Target: Target(subject)}
	reads := byType(r)
	r.Role = Trusted
	return append(reads, byType(r)...)
}

// known reads a subject's live events in a range: the newest trusted ones up to its limit, and as many
// others. They are good until the next call.
func (k *Keeper) known(ctx context.Context, subject risk.Key, r Range) (events []risk.Known, cut risk.Cut, err error) {
	reads := eventsOf(subject, r)
	for i := range k.lists {
		reads[i].Found = k.lists[i].Found
	}
	k.lists = reads
	if err := k.Store.Range(ctx, reads); err != nil {
		return nil, cut, err
	}
	events = k.events[:0]
	for i, edge := range []*time.Time{&cut.Untrusted, &cut.Trusted} {
		lists := reads[i*risk.TypeCount:][:risk.TypeCount]
		all := lists[0].Found
		for _, read := range lists[1:] {
			all = append(all, read.Found...)
		}
		lists[0].Found = all // so that the next call has its room
		if len(all) >= r.Limit {
			slices.SortFunc(all, func(a, b Trace) int { return newestFirst(&a.Key, &b.Key) })
			all = all[:r.Limit]
			*edge = all[r.Limit-1].At.time()
		}
		for _, t := range slices.Backward(all) {
			if t.Expires > instantOf(k.Now) {
				events = append(events, t.Event.Known())
			}
		}
	}
	k.events = events
	return events, cut, nil
}

// RefoldShort folds again those of some subjects that are stale and have a short history. It gives
// the ones that are still stale.
func (k *Keeper) RefoldShort(ctx context.Context, keys ...risk.Key) (stale []risk.Key, err error) {
	all := Range{Limit: maxLockedRefold + 1, Lock: true, Few: true}
	short := map[risk.Key]*risk.Subject{}
	var reads []Read
	for _, key := range keys {
		switch s, err := k.Subject(ctx, key); {
		case err != nil:
			return nil, err
		case s.Upkeep.Stale && s.Upkeep.Events > maxLockedRefold:
			stale = append(stale, key)
		case s.Upkeep.Stale:
			short[key], reads = s, append(reads, eventsOf(key, all)...)
		}
	}
	if err := k.Store.Range(ctx, reads); err != nil { // one round trip for them all
		return nil, err
	}
	for key, s := range short {
		events, cut, err := k.known(ctx, key, all)
		if err != nil {
			return nil, err
		}
		if cut != (risk.Cut{}) {
			stale = append(stale, key)
			continue
		}
		s.Refold(events, cut)
		k.putSubject(key, s)
	}
	return stale, nil
}

// Refold folds a subject again, however long that takes. It is for a store that has no locks.
func (k *Keeper) Refold(ctx context.Context, key risk.Key) error {
	s, err := k.Subject(ctx, key)
	if err == nil {
		err = k.refold(ctx, key, s)
	}
	if err == nil {
		k.putSubject(key, s)
	}
	return err
}

// refold takes the events up to the latest that the summary has seen.
func (k *Keeper) refold(ctx context.Context, key risk.Key, s *risk.Subject) error {
	events, cut, err := k.known(ctx, key, Range{Before: instantOf(s.LastSeen()) + 1, Limit: risk.MaxRefold})
	if err == nil {
		s.Refold(events, cut)
	}
	return err
}

// folding lets the callers in one process share a subject's fold.
var folding singleflight.Group

// CatchUp returns once a subject is not stale. It holds the subject's lock only to add the events
// that arrived while it was folding.
func CatchUp(ctx context.Context, db *store.Store, application string, key risk.Key, now time.Time) error {
	for ctx.Err() == nil {
		subject, err := (&Keeper{Store: From(db.Reader, application)}).Subject(ctx, key)
		if err != nil || !subject.Upkeep.Stale {
			return err
		}
		fold := func() (any, error) { return nil, foldUnlocked(ctx, db.Background(), application, key, subject, now) }
		select {
		case done := <-folding.DoChan(application+string(key[:]), fold):
			if done.Err != nil && !done.Shared { // a shared one may have ended with another caller's budget
				return done.Err
			}
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func foldUnlocked(
	ctx context.Context, db *store.Store, application string, key risk.Key, s *risk.Subject, now time.Time,
) error {
	amendments, last := s.Upkeep.Amendments, instantOf(s.LastSeen())
	if err := (&Keeper{Store: From(db.Reader, application), Now: now}).refold(ctx, key, s); err != nil {
		return err
	}
	folded := s.Stored()
	return db.Update(ctx, "refold", func(ctx context.Context, txn *store.Txn) error {
		return Within(txn, application, now, func(k *Keeper) error {
			current, err := k.Subject(ctx, key)
			if err != nil || !current.Upkeep.Stale || current.Upkeep.Amendments != amendments {
				return err // amended again or erased meanwhile, which the caller will see
			}
			later, _, err := k.known(ctx, key, Range{After: last, Limit: risk.MaxRefold, Lock: true, Few: true})
			if err == nil {
				current, err = risk.SubjectOf(folded) // a copy, since this may run again
			}
			if err != nil {
				return err
			}
			slices.SortFunc(later, func(a, b risk.Known) int { return a.Compare(&b) })
			for i := range later {
				current.Learn(&later[i].Sighting, later[i].Standing)
			}
			k.putSubject(key, current)
			return nil
		})
	})
}

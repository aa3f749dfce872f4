package history

import (
	"context"
	"slices"
	"time"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
)

// Amend brings an event's traces from one report to the next. If its subject's summary cannot take
// the change in, that is marked stale, and must be folded again.
func (k *Keeper) Amend(ctx context.Context, before, after *Event) (tookIn bool, err error) {
	if before.Report == after.Report {
		return true, nil
	}
	had := make([]Key, 0, 2*kinds)
	for t := range before.Traces {
		had = append(had, t.Key)
	}
	for t := range after.Traces {
		i := slices.Index(had, t.Key)
		if i < 0 || t.Event != nil { // a flag that stands keeps what is known of its destination
			k.Store.Put(t)
		}
		if i >= 0 {
			had = slices.Delete(had, i, i+1)
		}
	}
	for _, gone := range had {
		k.Store.Delete(gone)
	}
	if after.Destination != 0 && before.FraudSince != after.FraudSince {
		if err := k.establish(ctx, TargetOf(after.Destination)); err != nil {
			return false, err
		}
	}
	was, is := before.Standing(), after.Standing()
	if was == is {
		return true, nil
	}
	s, err := k.Subject(ctx, after.SubjectKey)
	if err != nil {
		return false, err
	}
	if tookIn = s.Amend(&after.Sighting, was, is); tookIn && !s.Upkeep.Stale {
		k.putSubject(after.SubjectKey, s)
	} else {
		k.outdate(after.SubjectKey, s)
	}
	return tookIn, nil
}

// flagsAt reads one more than scoring does, to tell whether the first is in sight.
func flagsAt(destination Target) Range {
	return Range{List: List{Kind: Destination, Role: Fraud, Target: destination}, Limit: risk.MaxFlags + 1}
}

// establish works out whether a destination was established at its first fraud, and notes that on
// its flags. It locks them, or it could bring back one that another report has just taken away.
func (k *Keeper) establish(ctx context.Context, destination Target) error {
	reads := []Read{{Range: flagsAt(destination)}}
	reads[0].Lock = true
	if err := k.Store.Range(ctx, reads); err != nil {
		return err
	}
	flags := slices.DeleteFunc(reads[0].Found, func(t Trace) bool { return t.Expires <= instantOf(k.Now) })
	if len(flags) == 0 {
		return nil
	}
	// Witnesses expire and are erased, so a destination that was established stays so.
	first := &flags[len(flags)-1]
	established := first.Established
	if len(flags) > risk.MaxFlags { // the first is out of sight, and those in sight have its verdict
		established = slices.ContainsFunc(flags, func(t Trace) bool { return t.Established })
	} else if !established {
		var err error
		if established, err = k.witnessed(ctx, first); err != nil {
			return err
		}
	}
	for _, flag := range flags {
		if flag.Established != established {
			flag.Established = established
			k.Store.Put(flag)
		}
	}
	return nil
}

// witnessed asks the payments before a fraud, beginning with the short lists.
func (k *Keeper) witnessed(ctx context.Context, fraud *Trace) (bool, error) {
	before := func(role Role, at Instant) Range {
		list := List{Kind: Destination, Role: role, Target: fraud.Target}
		return Range{List: list, Before: at, Limit: risk.MaxWitnesses}
	}
	var events []risk.Witness
	for _, reads := range [][]Read{
		{{Range: before(Anchor, fraud.At)}, {Range: before(Start, fraud.At)}},
		byType(before(Plain, fraud.At)),
		// A rush of payments must not hide those from before it.
		byType(before(Plain, fraud.At.add(-risk.EstablishedAge))),
	} {
		if err := k.Store.Range(ctx, reads); err != nil {
			return false, err
		}
		for _, read := range reads {
			for i := range read.Found {
				if e := read.Found[i].Event; read.Found[i].Expires > fraud.At {
					trusted := e.Standing().Trust != risk.Untrusted
					events = append(events, risk.Witness{At: e.At, Subject: e.subject(), Trusted: trusted})
				}
			}
		}
		if risk.Established(events, fraud.Subject, fraud.At.time()) {
			return true, nil
		}
	}
	return false, nil
}

// Reconsider looks again at the flagged destinations of some past events, whose own past has just
// grown. It comes after the commit, so of two backfills that race, the later sees the events of both.
func Reconsider(ctx context.Context, db *store.Store, application string, now time.Time, events []*Event) error {
	var reads []Read
	for _, e := range events {
		r := flagsAt(TargetOf(e.Destination))
		if r.Few = true; e.Destination != 0 && !slices.ContainsFunc(reads, func(o Read) bool { return o.Range == r }) {
			reads = append(reads, Read{Range: r})
		}
	}
	if err := From(db.Reader, application).Range(ctx, reads); err != nil {
		return err
	}
	open := func(flag Trace) bool { return flag.Expires > instantOf(now) && !flag.Established }
	for _, read := range reads {
		if !slices.ContainsFunc(read.Found, open) {
			continue
		}
		err := db.Background().Update(ctx, "backfill", func(ctx context.Context, txn *store.Txn) error {
			return Within(txn, application, now, func(k *Keeper) error { return k.establish(ctx, read.Target) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

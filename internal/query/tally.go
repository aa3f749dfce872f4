package query

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/stored"
)

const (
	// settling is how long after its end an hour may still gain commits that left no mark.
	settling = time.Minute
	// restPerEvent spaces the counts of an hour that is filling or expiring, so that a busy one
	// costs no more to watch.
	restPerEvent = 5 * time.Millisecond
)

// tally is one hour's counts.
type tally struct {
	CountedAt   time.Time
	FirstExpiry time.Time
	Types       map[risk.EventType]*Counts

	row store.Tally
}

// tallies reads one for each hour of [from, until), oldest first. Those never counted are empty.
func (v View) tallies(ctx context.Context, from, until time.Time) ([]tally, error) {
	rows, err := v.snapshot.Tallies(ctx, v.App.ApplicationID, from, until)
	if err != nil {
		return nil, err
	}
	hours := make([]tally, until.Sub(from)/time.Hour)
	for i := range hours {
		hours[i].row = store.Tally{ApplicationID: v.App.ApplicationID, StartsAt: from.Add(time.Duration(i) * time.Hour)}
	}
	for _, row := range rows {
		hour := &hours[row.StartsAt.Sub(from)/time.Hour]
		if hour.row = row; row.Counts == nil {
			continue
		}
		if err := hour.decode(); err != nil {
			return nil, fmt.Errorf("decoding a tally: %w", err)
		}
	}
	return hours, nil
}

func (t *tally) encode() ([]byte, error) {
	m := &stored.Hour{
		CountedAt: timestamppb.New(t.CountedAt), FirstExpiry: timestamppb.New(t.FirstExpiry),
		Types: map[string]*stored.Hour_Counts{},
	}
	for eventType, counts := range t.Types {
		m.Types[string(eventType)] = counts.stored()
	}
	return proto.Marshal(m)
}

func (t *tally) decode() error {
	var m stored.Hour
	err := proto.Unmarshal(t.row.Counts, &m)
	t.CountedAt, t.FirstExpiry, t.Types = m.CountedAt.AsTime(), m.FirstExpiry.AsTime(), map[risk.EventType]*Counts{}
	for eventType, counts := range m.Types {
		t.Types[risk.EventType(eventType)] = countsOf(counts)
	}
	return err
}

func (t *tally) add(e *Event) {
	if t.Types == nil {
		t.Types = map[risk.EventType]*Counts{}
	}
	if t.Types[e.Type] == nil {
		t.Types[e.Type] = &Counts{}
	}
	t.Types[e.Type].add(countOf(e))
	if t.FirstExpiry.IsZero() || e.ExpiresAt.Before(t.FirstExpiry) {
		t.FirstExpiry = e.ExpiresAt
	}
}

func (t *tally) settled() bool { return !t.CountedAt.Before(t.row.StartsAt.Add(time.Hour + settling)) }

// due says that the hour has to be counted, for the first time or again.
func (t *tally) due(now time.Time) bool {
	var rest time.Duration
	for _, counts := range t.Types {
		rest += time.Duration(counts.Assessed()) * restPerEvent
	}
	expired := !t.FirstExpiry.IsZero() && !now.Before(t.FirstExpiry)
	return t.row.Changed() || (expired || !t.settled()) && now.After(t.CountedAt.Add(rest))
}

// recount counts the hours of [from, until) from one snapshot, and stores their tallies.
func (v View) recount(ctx context.Context, from, until time.Time) error {
	v = v.anew()
	hours, err := v.tallies(ctx, from, until)
	if err != nil {
		return err
	}
	for i := range hours {
		hours[i] = tally{CountedAt: v.Now, row: hours[i].row}
	}
	for e, err := range v.walk(ctx, store.EventQuery{From: from, Until: until}) {
		if err != nil {
			return err
		}
		if !e.Backfilled {
			hours[e.At.Sub(from)/time.Hour].add(e)
		}
	}
	return v.store.Background().Update(ctx, "tally", func(ctx context.Context, txn *store.Txn) error {
		// A tenant that is being erased must not get rows again.
		tenant, err := store.Find[store.Tenant](ctx, txn.Reader, v.App.TenantID)
		if err != nil || tenant.Status == store.Revoked {
			return err
		}
		for _, hour := range hours {
			if hour.row.Counts, err = hour.encode(); err != nil {
				return err
			}
			txn.PutCounts(hour.row)
		}
		return nil
	})
}

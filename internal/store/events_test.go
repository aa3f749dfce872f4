package store_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"cloud.google.com/go/spanner/apiv1/spannerpb"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func listsOf(subject []byte) []store.TraceList {
	return []store.TraceList{{ApplicationID: "app", Target: subject}, {ApplicationID: "app", Target: subject, Role: 1}}
}

// bursts makes events that are sparse over 80 days, with more in one minute than a read returns.
func bursts(now time.Time) (rows []store.Event) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 2600 {
		age := time.Duration(random.Int64N(int64(80 * 24 * time.Hour)))
		if i >= 400 {
			age = 30*24*time.Hour + time.Duration(random.IntN(60))*time.Second
		}
		key := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, random.Uint64()), 0)
		rows = append(rows, store.Event{
			ApplicationID: "app", AssessmentKey: key, Record: []byte{byte(i % 7)}, Response: []byte{},
			SeenAt: now.Add(-age).Truncate(time.Microsecond), ExpiresAt: now.Add(70*24*time.Hour - age),
		})
	}
	return rows
}

func TestAWalkGivesEachLiveEventOfItsRangeOnceAndInOrder(t *testing.T) {
	var wire testkit.Wire
	s := testkit.Must(store.Open(t.Context(), testkit.Start(t, local.Options{}).Settings.Database, wire.Dial()...))(t)
	defer s.Close()
	now := time.Now().UTC()
	all := bursts(now)
	for some := range slices.Chunk(all, 25) { // The emulator is very slow at large commits.
		if err := s.Update(t.Context(), "test", func(_ context.Context, txn *store.Txn) error {
			for _, row := range some {
				txn.AddEvent(row)
				if row.Record[0] == 3 {
					txn.PutTrace(store.Trace{
						TraceList: listsOf(row.Record)[row.AssessmentKey[1]%2], SeenAt: row.SeenAt,
						EventKey: row.AssessmentKey, Value: []byte{}, ExpiresAt: row.ExpiresAt,
					})
				}
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	var reads, fetched atomic.Int64
	wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		read, _ := call.Request.(*spannerpb.ReadRequest)
		if read.GetRequestOptions().GetPriority() != spannerpb.RequestOptions_PRIORITY_LOW {
			t.Errorf("a walk made a %s that is no read at low priority", call.Method)
		}
		reads.Add(1)
		fetched.Add(int64(len(read.GetKeySet().GetKeys())))
		return send()
	})

	ago := func(days int) time.Time { return now.AddDate(0, 0, -days) }
	for name, c := range map[string]struct {
		store.EventQuery
		subject     []byte
		oldestFirst bool
	}{
		"all":                   {},
		"all, oldest first":     {oldestFirst: true},
		"a quiet range":         {EventQuery: store.EventQuery{From: ago(20), Until: ago(10)}, oldestFirst: true},
		"resumed in the burst":  {EventQuery: store.EventQuery{After: all[500].Cursor(), Batch: 100}},
		"a subject":             {subject: []byte{3}},
		"a subject since a day": {EventQuery: store.EventQuery{From: ago(40)}, subject: []byte{3}, oldestFirst: true},
	} {
		q, sign := c.EventQuery, -1
		if q.ApplicationID, q.Now, q.Index = "app", now, store.EventsByTime(); c.subject != nil {
			q.Index = store.EventsOnLists(listsOf(c.subject), true)
		}
		if c.oldestFirst {
			q.Index, sign = q.Index.OldestFirst(), 1
		}
		order := func(a, b store.EventCursor) int {
			return cmp.Or(sign*a.SeenAt.Compare(b.SeenAt), bytes.Compare(a.AssessmentKey, b.AssessmentKey))
		}
		var want, got []store.EventCursor
		for _, row := range all {
			within := !row.SeenAt.Before(q.From) && (q.Until.IsZero() || row.SeenAt.Before(q.Until))
			if within && row.ExpiresAt.After(now) && (c.subject == nil || bytes.Equal(row.Record, c.subject)) &&
				(q.After.AssessmentKey == nil || order(row.Cursor(), q.After) > 0) {
				want = append(want, row.Cursor())
			}
		}
		slices.SortFunc(want, order)
		reads.Store(0)
		fetched.Store(0)
		for row, err := range s.Snapshot().Events(t.Context(), q) {
			got = append(got, testkit.Must(row.Cursor(), err)(t))
		}
		if len(want) == 0 ||
			!slices.EqualFunc(got, want, func(a, b store.EventCursor) bool { return order(a, b) == 0 }) {
			t.Errorf("%s: got %d events, want %d in order", name, len(got), len(want))
		}
		if reads.Load() > 150 || int(fetched.Load()) != len(want) {
			t.Errorf("%s: %d events took %d reads, which fetched %d rows",
				name, len(want), reads.Load(), fetched.Load())
		}
	}
}

package store

import (
	"bytes"
	"context"
	"slices"
	"time"

	"cloud.google.com/go/spanner"
)

// TraceList is the part of a trace's key that comes before its time. Package history gives it its meaning.
type TraceList struct {
	ApplicationID string
	Kind          int64
	Target        []byte
	Role          int64
	EventType     string
}

// Trace is something that an event has left.
type Trace struct {
	TraceList
	SeenAt    time.Time
	EventKey  []byte
	Value     []byte
	ExpiresAt time.Time
}

// TraceRange is the traces of a list that lie strictly between two times, either of which may be zero.
type TraceRange struct {
	TraceList
	After, Before time.Time
}

var traceColumns = []string{
	"ApplicationId", "Kind", "Target", "Role", "EventType", "SeenAt", "EventKey", "Value", "ExpiresAt",
}

func (l TraceList) key(rest ...any) spanner.Key {
	return append(spanner.Key{l.ApplicationID, l.Kind, l.Target, l.Role, l.EventType}, rest...)
}

// keys runs from the newest trace to the oldest.
func (r TraceRange) keys() spanner.KeySet {
	switch keys := r.key().AsPrefix(); {
	case r.After.IsZero() && r.Before.IsZero():
		return keys
	case r.After.IsZero():
		return spanner.KeyRange{Start: r.key(r.Before), End: keys.End, Kind: spanner.OpenClosed}
	case r.Before.IsZero():
		return spanner.KeyRange{Start: keys.Start, End: r.key(r.After), Kind: spanner.ClosedOpen}
	}
	return spanner.KeyRange{Start: r.key(r.Before), End: r.key(r.After), Kind: spanner.OpenOpen}
}

// Traces reads up to limit traces of some of one application's ranges, expired ones included. They come
// by list, and newest first within each.
func (r Reader) Traces(ctx context.Context, ranges []TraceRange, limit int) ([]Trace, error) {
	keys := make([]spanner.KeySet, len(ranges))
	for i := range ranges {
		keys[i] = ranges[i].keys()
	}
	options := exclusiveIn(r)
	options.Limit, options.Priority = limit, r.priority
	// The list is over half of a row's cells, and one range needs none of it.
	skipped := 1
	if len(ranges) == 1 {
		skipped = len(ranges[0].key())
	}
	return scan(ctx, r, func(ctx context.Context, via spannerReader) (traces []Trace, err error) {
		rows := via.ReadWithOptions(ctx, "Traces", spanner.KeySets(keys...), traceColumns[skipped:], &options)
		err = rows.Do(func(row *spanner.Row) error {
			traces = append(traces, Trace{TraceList: ranges[0].TraceList})
			t := &traces[len(traces)-1]
			return row.Columns([]any{&t.ApplicationID, &t.Kind, &t.Target, &t.Role, &t.EventType,
				&t.SeenAt, &t.EventKey, &t.Value, &t.ExpiresAt}[skipped:]...)
		})
		return traces, err
	})
}

// PutTrace writes a trace over any with the same key.
func (t *Txn) PutTrace(trace Trace) {
	t.write(spanner.InsertOrUpdate("Traces", traceColumns,
		trace.key(trace.SeenAt, trace.EventKey, trace.Value, trace.ExpiresAt)))
}

// DeleteTrace removes the trace with the same key, if there is one.
func (t *Txn) DeleteTrace(trace Trace) {
	t.write(spanner.Delete("Traces", trace.key(trace.SeenAt, trace.EventKey)))
}

type traceTarget struct{ Target []byte }

func (traceTarget) table() string { return "Traces" }

// TraceTargets finds up to limit targets of a kind that begin with some bytes. It hops from one to the next.
func (r Reader) TraceTargets(
	ctx context.Context, application string, kind int64, prefix []byte, limit int,
) (targets [][]byte, err error) {
	keys := spanner.KeyRange{
		Start: spanner.Key{application, kind, prefix},
		End:   spanner.Key{application, kind, slices.Concat(prefix, bytes.Repeat([]byte{0xff}, 16-len(prefix)))},
		Kind:  spanner.ClosedClosed,
	}
	for range limit {
		rows, err := readRows[traceTarget](ctx, r, keys, spanner.ReadOptions{Limit: 1})
		if err != nil || len(rows) == 0 {
			return targets, err
		}
		targets = append(targets, rows[0].Target)
		keys.Start, keys.Kind = spanner.Key{application, kind, rows[0].Target}, spanner.OpenClosed
	}
	return targets, nil
}

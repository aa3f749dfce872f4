package store

import (
	"context"
	"time"

	"cloud.google.com/go/spanner"

	"fingertrackid.dev/ftid/internal/stored"
)

// shards is how many values a column named Shard has.
const shards = 16

// EventIndex is one way through an application's events.
type EventIndex struct {
	name string // of an index, or "" for the traces
	// prefixes are the key parts between the application and the time. A walk merges their runs.
	prefixes []spanner.Key
	// ascending is how the index keeps its times, and oldestFirst is how the walk goes.
	ascending   bool
	oldestFirst bool
	// small says that the events are usually few enough for one read.
	small bool
}

// EventsOnLists gives the events that left traces on some lists, newest first. Small says that they are
// usually few.
func EventsOnLists(lists []TraceList, small bool) EventIndex {
	x := EventIndex{small: small}
	for _, list := range lists {
		x.prefixes = append(x.prefixes, list.key()[1:])
	}
	return x
}

// EventsAwaiting gives the review queue, oldest first.
func EventsAwaiting() EventIndex {
	return EventIndex{name: "EventsAwaiting", prefixes: everyShard(), ascending: true, oldestFirst: true, small: true}
}

// EventsByTime gives all events, newest first.
func EventsByTime() EventIndex { return EventIndex{name: "EventsByTime", prefixes: everyShard()} }

// OldestFirst gives the same events, oldest first.
func (x EventIndex) OldestFirst() EventIndex {
	x.oldestFirst = true
	return x
}

func everyShard() (prefixes []spanner.Key) {
	for shard := range shards {
		prefixes = append(prefixes, spanner.Key{shard})
	}
	return prefixes
}

// between gives the keys of the times from one to another, both included, in either order.
func (x EventIndex) between(application string, a, b time.Time) spanner.KeySet {
	if a.Before(b) != x.ascending {
		a, b = b, a
	}
	ranges := make([]spanner.KeySet, len(x.prefixes))
	for i, prefix := range x.prefixes {
		key := func(at time.Time) spanner.Key { return append(append(spanner.Key{application}, prefix...), at) }
		ranges[i] = spanner.KeyRange{Start: key(a), End: key(b), Kind: spanner.ClosedClosed}
	}
	return spanner.KeySets(ranges...)
}

// eventRef is what every index holds of an event.
type eventRef struct {
	SeenAt        time.Time
	AssessmentKey []byte
	ExpiresAt     time.Time
}

// traceRef is the same of a trace.
type traceRef struct {
	SeenAt    time.Time
	EventKey  []byte
	ExpiresAt time.Time
}

func (eventRef) table() string { return "Events" }
func (traceRef) table() string { return "Traces" }

func (x EventIndex) read(ctx context.Context, from Reader, keys spanner.KeySet, limit int) ([]eventRef, error) {
	options := spanner.ReadOptions{Index: x.name, Limit: limit}
	if x.name != "" {
		return readRows[eventRef](ctx, from, keys, options)
	}
	traces, err := readRows[traceRef](ctx, from, keys, options)
	return stored.Each(traces, func(t traceRef) eventRef { return eventRef{t.SeenAt, t.EventKey, t.ExpiresAt} }), err
}

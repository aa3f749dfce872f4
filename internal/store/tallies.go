package store

import (
	"context"
	"math/rand/v2"
	"time"

	"cloud.google.com/go/spanner"
)

// Tally holds the overview's counts for one hour of an application's assessments.
type Tally struct {
	ApplicationID string
	StartsAt      time.Time
	Counts        []byte // nil until the hour is first counted
	// LastChange is a random mark of the latest change to one of the hour's events, and CountedChange
	// is the mark that the counting saw. So no clock has to say which came first.
	LastChange    *int64
	CountedChange *int64
}

// Changed says that an event has changed since the hour was counted.
func (t Tally) Changed() bool {
	return t.LastChange != nil && (t.CountedChange == nil || *t.LastChange != *t.CountedChange)
}

// tallyChange and tallyCount are the columns that each of a tally's two writers sets.
type tallyChange struct {
	ApplicationID string
	StartsAt      time.Time
	LastChange    int64
}

type tallyCount struct {
	ApplicationID string
	StartsAt      time.Time
	Counts        []byte
	CountedChange *int64
}

func (Tally) table() string       { return "HourlyCounts" }
func (tallyChange) table() string { return "HourlyCounts" }
func (tallyCount) table() string  { return "HourlyCounts" }

// Tallies reads those that exist for the hours that start in [from, until), oldest first.
func (r Reader) Tallies(ctx context.Context, application string, from, until time.Time) ([]Tally, error) {
	keys := spanner.KeyRange{
		Start: spanner.Key{application, from},
		End:   spanner.Key{application, until},
		Kind:  spanner.ClosedOpen,
	}
	return readRows[Tally](ctx, r, keys, spanner.ReadOptions{})
}

// PutCounts stores an hour's counts. The tally's LastChange must come from the snapshot that was counted.
func (t *Txn) PutCounts(tally Tally) {
	t.put(tallyCount{tally.ApplicationID, tally.StartsAt, tally.Counts, tally.LastChange})
}

// MarkFeedback has the overview count an event's hour again. The present hour is counted again
// anyway, so the feedback that follows most events at once writes nothing.
func (t *Txn) MarkFeedback(application string, seenAt, now time.Time) {
	if now.Truncate(time.Hour).After(seenAt) {
		t.markChanged(application, seenAt)
	}
}

// markChanged writes blind, so that changes to the events of one hour do not wait for each other.
func (t *Txn) markChanged(application string, seenAt time.Time) {
	t.put(tallyChange{application, seenAt.UTC().Truncate(time.Hour), rand.Int64()})
}

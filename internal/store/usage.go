package store

import (
	"context"
	"math/rand/v2"
	"time"

	"cloud.google.com/go/spanner"
)

// UsageEntry counts one new assessment. A row each, under a random ID, needs no shared counter; and
// it says nothing of the subject, so it can outlast history and erasure.
type UsageEntry struct {
	ApplicationID string
	Shard         int64     // set by PutUsage
	UsedOn        time.Time // midnight UTC
	EntryID       int64
	EventType     string
	Action        string
}

func (UsageEntry) table() string { return "UsageEntries" }

// Usage is the number of assessments of one day, event type and recommended action.
type Usage struct {
	ApplicationID string `json:"application_id"`
	Day           string `json:"day"`
	EventType     string `json:"event_type"`
	Action        string `json:"recommended_action"`
	Assessments   int64  `json:"assessments"`
}

// Usage totals an application's entries from one UTC day to another, both included. It reads the
// entries of those days and no others.
func (s *Store) Usage(ctx context.Context, application string, from, to time.Time) ([]Usage, error) {
	// Naming every shard lets Spanner seek to the first day in each.
	return queryRows[Usage](ctx, s.Snapshot(), spanner.Statement{
		SQL: `SELECT ApplicationId, FORMAT_TIMESTAMP('%F', UsedOn, 'UTC') AS Day, EventType, Action,
		        COUNT(*) AS Assessments
		      FROM UsageEntries
		      WHERE ApplicationId = @application AND Shard IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
		        AND UsedOn BETWEEN @first AND @last
		      GROUP BY 1, 2, 3, 4 ORDER BY 2, 3, 4`,
		Params: map[string]any{"application": application, "first": from, "last": to},
	})
}

// CountUsage counts one new assessment.
func (t *Txn) CountUsage(application string, at time.Time, eventType, action string) {
	t.PutUsage(UsageEntry{
		ApplicationID: application, UsedOn: at.Truncate(24 * time.Hour), EntryID: rand.Int64(),
		EventType: eventType, Action: action,
	})
}

// PutUsage writes an entry over any with the same ID.
func (t *Txn) PutUsage(entry UsageEntry) {
	entry.Shard = entry.EntryID & (shards - 1)
	t.put(entry)
}

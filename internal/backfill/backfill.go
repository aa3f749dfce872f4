// Package backfill teaches the service events that it did not assess.
package backfill

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"fingertrackid.dev/ftid/internal/document"
	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/tenancy"
)

const (
	// Budget is the time that a batch gets.
	Budget = 20 * time.Second
	// MaxBody is the most bytes that a batch may have.
	MaxBody = 262144
	// perCommit is the most events in one transaction, and so bounds how long a live event of one of
	// their subjects can wait. The emulator's time for a commit grows with the square of its rows.
	perCommit = 10
)

// What may become of an event.
const (
	Stored    = "STORED"
	Duplicate = "DUPLICATE"
	Conflict  = "CONFLICT"
	Expired   = "EXPIRED"
	Future    = "FUTURE"
)

type result struct {
	ExternalEventID string `json:"external_event_id"`
	Result          string `json:"result"`
}

// Batch is one attempt at a validated request.
type Batch struct {
	Store   *store.Store
	Scope   tenancy.Scope
	Attempt string
	Now     time.Time
	// Yield returns when live traffic can spare the database.
	Yield func(context.Context) error
}

// Run stores what is new in the batch, and gives the body of the answer. After an error, running
// the same events again settles them.
func (b Batch) Run(ctx context.Context, doc document.Object) ([]byte, error) {
	b.Now = b.Now.UTC()
	docs := doc.Objects("events")
	events := make([]*event, len(docs))
	for i := range docs {
		var err error
		if events[i], err = newEvent(b.Scope, docs[i], b.Attempt, b.Now); err != nil {
			return nil, err
		}
	}
	var results []result
	stale := map[risk.Key]bool{}
	for some := range slices.Chunk(events, perCommit) {
		c, err := b.commit(ctx, some)
		if err != nil {
			return nil, err
		}
		results = append(results, c.results...)
		for _, subject := range c.stale {
			stale[subject] = true
		}
	}
	// The rest is done for duplicates too, since the attempt that stored them may have ended early.
	application := b.Scope.App.ApplicationID
	for subject := range stale {
		if err := history.CatchUp(ctx, b.Store, application, subject, b.Now); err != nil {
			return nil, err
		}
	}
	if err := history.Reconsider(ctx, b.Store, application, b.Now, kept(events)); err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		SchemaVersion string   `json:"schema_version"`
		Results       []result `json:"results"`
	}{"1", results})
}

// commit stores some events together.
func (b Batch) commit(ctx context.Context, events []*event) (*chunk, error) {
	if err := b.Yield(ctx); err != nil {
		return nil, err
	}
	buffered := map[*event]bool{}
	return store.Transact(ctx, b.Store.Background(), "backfill",
		func(ctx context.Context, txn *store.Txn) (*chunk, error) {
			c := &chunk{Batch: b, events: events, buffered: buffered}
			return c, history.Within(txn, b.Scope.App.ApplicationID, b.Now, func(keeper *history.Keeper) error {
				return c.run(ctx, txn, keeper)
			})
		})
}

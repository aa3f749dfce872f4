// Package migrate brings a database to this release's schema, and converts what earlier releases
// stored. Nothing else reads their formats, and no deployed service links it.
package migrate

import (
	"context"
	"fmt"
	"time"

	database "cloud.google.com/go/spanner/admin/database/apiv1"
	"google.golang.org/api/option"
	"google.golang.org/grpc"

	"fingertrackid.dev/ftid/internal/store"
)

// name is what the row of store.SchemaVersion is called.
const name = "stored format 3"

type migration struct {
	db       *store.Store
	admin    *database.DatabaseAdminClient
	now      func() time.Time
	progress func(string)
	// has is the schema as of the last change.
	has catalog
}

// Run gives the names of the migrations that it has applied. Each step finds out from the database
// what is left to do, so it goes on from wherever an earlier run stopped. Tests pass dial options
// to watch and break its calls.
func Run(
	ctx context.Context, db string, now func() time.Time, progress func(string), dial ...grpc.DialOption,
) (applied []string, err error) {
	m := &migration{now: now, progress: progress}
	if m.db, err = store.Open(ctx, db, dial...); err != nil {
		return nil, err
	}
	defer m.db.Close()
	var options []option.ClientOption
	for _, d := range dial {
		options = append(options, option.WithGRPCDialOption(d))
	}
	if m.admin, err = database.NewDatabaseAdminClient(ctx, options...); err != nil {
		return nil, fmt.Errorf("opening Spanner's admin API: %w", err)
	}
	defer func() { _ = m.admin.Close() }()

	if done, err := m.done(ctx); done || err != nil {
		return nil, err
	}
	// The version comes last: until then this release answers nothing, so no step can meet its writes.
	for _, step := range []func(context.Context) error{m.extend, m.convert, m.record} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("the migration is unfinished, and the same command goes on with it: %w", err)
		}
	}
	return []string{name}, nil
}

func (m *migration) done(ctx context.Context) (bool, error) {
	if err := m.awaitOperations(ctx); err != nil {
		return false, err
	}
	if err := m.readCatalog(ctx); err != nil || !m.has.table("Migrations") {
		return false, err
	}
	return m.db.Migrated(ctx)
}

func (m *migration) record(ctx context.Context) error {
	return m.db.Update(ctx, "migrate", func(_ context.Context, txn *store.Txn) error {
		txn.MarkMigrated(name)
		return nil
	})
}

// Package tables lets tests see all that an application has stored, and audit it. It reads with a
// Spanner client of its own, so a fault in the store cannot hide itself.
package tables

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"cloud.google.com/go/spanner"

	"fingertrackid.dev/ftid/internal/store"
)

// Snapshot is one application's rows at one instant.
type Snapshot struct {
	Application  store.Application
	Nonces       []store.Nonce
	Tombstones   []store.Tombstone
	UsedTokens   []store.UsedToken
	Events       []store.Event
	Traces       []store.Trace
	Bindings     []store.Binding
	UsageEntries []store.UsageEntry
}

// Reader reads one database on the emulator.
type Reader struct{ client *spanner.Client }

// Open connects until the test ends.
func Open(t testing.TB, database string) *Reader {
	t.Helper()
	if !store.OnEmulator() {
		t.Fatal(store.EmulatorVariable + " is not set")
	}
	client, err := spanner.NewClientWithConfig(context.Background(), database,
		spanner.ClientConfig{DisableNativeMetrics: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return &Reader{client}
}

// Snapshot reads an application's rows in one transaction.
func (r *Reader) Snapshot(ctx context.Context, application string) (Snapshot, error) {
	txn := r.client.ReadOnlyTransaction()
	defer txn.Close()
	read := func(table string, rows any) error {
		// Key columns come first. With no order the emulator shuffles rows, and equal snapshots would differ.
		query := spanner.NewStatement("SELECT * FROM " + table + " WHERE ApplicationId = @id ORDER BY 2, 3")
		query.SQL += map[string]string{"Traces": ", 4, 5, 6, 7", "UsageEntries": ", 4"}[table]
		query.Params["id"] = application
		if err := spanner.SelectAll(txn.Query(ctx, query), rows, spanner.WithLenient()); err != nil {
			return fmt.Errorf("reading %s: %w", table, err)
		}
		return nil
	}
	var s Snapshot
	var found []store.Application
	err := errors.Join(
		read("Applications", &found), read("Nonces", &s.Nonces), read("Tombstones", &s.Tombstones),
		read("UsedTokens", &s.UsedTokens), read("Events", &s.Events), read("Traces", &s.Traces),
		read("Bindings", &s.Bindings), read("UsageEntries", &s.UsageEntries),
	)
	if err != nil {
		return s, err
	}
	if len(found) != 1 {
		return s, fmt.Errorf("application %s: %w", application, store.ErrNotFound)
	}
	s.Application = found[0]
	return s, nil
}

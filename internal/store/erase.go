package store

import (
	"context"
	"fmt"
	"slices"

	"cloud.google.com/go/spanner"
)

// ownedTable is a table whose key starts with an application's ID.
type ownedTable struct {
	name string
	key  []string
}

func owned(name string, key ...string) ownedTable {
	return ownedTable{name, append([]string{"ApplicationId"}, key...)}
}

// Events come first: once they are gone, no feedback can bring back a trace.
var eventTables = []ownedTable{
	owned("Events", "AssessmentKey"),
	owned("Traces", "Kind", "Target", "Role", "EventType", "SeenAt", "EventKey"),
	owned("Bindings", "BindingKey"),
	owned("UsedTokens", "TokenId"),
	owned("Nonces", "NonceKey"),
	owned("RateLimits", "ClientId", "Route"),
	owned("UsageEntries", "Shard", "UsedOn", "EntryId"),
	owned("Tombstones", "IdKey"),
	owned("HourlyCounts", "StartsAt"),
	owned("Members", "Email"),
}

// EraseTenant deletes every row that a tenant owns, but not its own. Nothing may be adding any.
// A row goes before the one that leads to it, so running it again finds what an interruption left.
func (s *Store) EraseTenant(ctx context.Context, tenant string, deleted func(table string, rows int)) error {
	applications, err := List[Application](ctx, s, Filter{TenantID: tenant})
	if err != nil {
		return err
	}
	var sweeps []sweep
	ofApplications := func(tables ...ownedTable) {
		for _, table := range tables {
			for _, app := range applications {
				sweeps = append(sweeps, table.sweep(app.ApplicationID))
			}
		}
	}
	ofApplications(eventTables...)
	sweeps = append(sweeps, tenantSweep("Credentials", "KeyId", tenant), tenantSweep("Clients", "ClientId", tenant))
	ofApplications(owned("WatchlistPages", "PartId", "Page"), owned("WatchlistParts", "PartId"))
	ofApplications(owned("Policies", "Version"), owned("Models", "Version"))
	sweeps = append(sweeps, tenantSweep("Applications", "ApplicationId", tenant),
		tenantSweep("AuditEntries", "EntryId", tenant))
	for _, next := range sweeps {
		if err := next.run(ctx, s, deleted); err != nil {
			return fmt.Errorf("erasing from %s: %w", next.table, err)
		}
	}
	return nil
}

// sweep is the rows to delete from one table. Find reads the keys of the next batch, given the
// last key deleted, outside any transaction: a scan must not lock other tenants' rows.
type sweep struct {
	table string
	find  func(ctx context.Context, s *Store, last spanner.Key) *spanner.RowIterator
}

// sweep goes on from the last key, so as not to pass over the deleted rows again and again.
func (o ownedTable) sweep(application string) sweep {
	return sweep{o.name, func(ctx context.Context, s *Store, last spanner.Key) *spanner.RowIterator {
		rest := spanner.Key{application}.AsPrefix()
		if last != nil {
			rest.Start = last
		}
		return s.client.Single().ReadWithOptions(ctx, o.name, rest, o.key, &spanner.ReadOptions{Limit: keyPage})
	}}
}

func tenantSweep(table, key, tenant string) sweep {
	return sweep{table, func(ctx context.Context, s *Store, _ spanner.Key) *spanner.RowIterator {
		return s.client.Single().Query(ctx, spanner.Statement{
			SQL:    fmt.Sprintf("SELECT %s FROM %s WHERE TenantId = @tenant LIMIT %d", key, table, keyPage),
			Params: map[string]any{"tenant": tenant},
		})
	}}
}

func (w sweep) run(ctx context.Context, s *Store, deleted func(table string, rows int)) error {
	var last spanner.Key
	for {
		keys, err := readKeys(w.find(ctx, s, last))
		if err != nil || len(keys) == 0 {
			return err
		}
		if err := s.deletePaced(ctx, w.table, keys, deleted); err != nil {
			return err
		}
		last = keys[len(keys)-1]
	}
}

// deletePaced deletes rows a few at a time, so that no request waits long behind it.
func (s *Store) deletePaced(
	ctx context.Context, table string, keys []spanner.Key, deleted func(table string, rows int),
) error {
	for batch := range slices.Chunk(keys, PacedBatch) {
		err := Paced(ctx, func() error {
			return s.Background().Update(ctx, "erase", func(_ context.Context, txn *Txn) error {
				txn.DeleteRows(table, batch)
				return nil
			})
		})
		if err != nil {
			return err
		}
		deleted(table, len(batch))
	}
	return nil
}

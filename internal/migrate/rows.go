package migrate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"cloud.google.com/go/spanner"
	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/stored"
)

const (
	// page is the most old rows that are read at once, and workers is how many commits are under way.
	page    = 2000
	workers = 16
)

// read gives up to limit rows of an old table, or with 0 all, in the columns that it has. With no table there are none.
func read[R any](
	ctx context.Context, has catalog, from store.Reader, table string, keys spanner.KeySet, limit int,
) ([]R, error) {
	if !has.table(table) {
		return nil, nil
	}
	columns := slices.Sorted(maps.Keys(has.nullable[table]))
	return store.ReadTable[R](ctx, from, table, keys, columns, spanner.ReadOptions{Limit: limit})
}

// oldRow is a row that is converted by itself.
type oldRow interface {
	key() spanner.Key
	// put writes its new form. Doing so twice does no harm.
	put(*store.Txn, store.Application) error
}

// drain moves an application's rows, so that a later run has only the rest to do.
func drain[R oldRow](ctx context.Context, m *migration, app store.Application, table string) error {
	for rest := (spanner.Key{app.ApplicationID}).AsPrefix(); ; {
		rows, err := read[R](ctx, m.has, m.db.Reader, table, rest, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		var commits errgroup.Group
		commits.SetLimit(workers)
		for some := range slices.Chunk(rows, store.PacedBatch) {
			commits.Go(func() error {
				return m.db.Update(ctx, "migrate", func(_ context.Context, txn *store.Txn) (err error) {
					for i := 0; i < len(some) && err == nil; i++ {
						err = some[i].put(txn, app)
					}
					txn.DeleteRows(table, stored.Each(some, R.key))
					return err
				})
			})
		}
		if err := commits.Wait(); err != nil {
			return fmt.Errorf("converting %s: %w", table, err)
		}
		rest.Start = rows[len(rows)-1].key()
	}
}

// copyRest comes after the application's events, which look their flags up.
func (m *migration) copyRest(ctx context.Context, app store.Application) error {
	if err := drain[oldFlag](ctx, m, app, "Flags"); err != nil {
		return err
	}
	if err := drain[oldUsage](ctx, m, app, "UsageMarks"); err != nil {
		return err
	}
	return drain[oldWebhook](ctx, m, app, "Webhooks")
}

type oldFlag struct {
	ApplicationID string
	Target        int64
	ExpiresAt     time.Time
	AssessmentKey []byte
	SubjectKey    []byte
	// These are nil in format 1.
	SeenAt, ReportedAt *time.Time
	Established        *bool
}

func (f oldFlag) key() spanner.Key {
	return spanner.Key{f.ApplicationID, f.Target, f.ExpiresAt, f.AssessmentKey}
}

func (f oldFlag) established() bool { return f.Established != nil && *f.Established }

// put keeps a flag that an erasure has cut loose, which has one random key twice. The others follow from events.
func (f oldFlag) put(txn *store.Txn, app store.Application) error {
	if !bytes.Equal(f.AssessmentKey, f.SubjectKey) {
		return nil
	}
	at := cmp.Or(f.SeenAt, new(f.ExpiresAt.Add(-app.History())))
	return history.Within(txn, f.ApplicationID, *at, func(k *history.Keeper) error {
		k.Store.Put(history.Disowned(history.TargetOf(risk.ID(f.Target)), risk.Key(f.AssessmentKey),
			*at, *cmp.Or(f.ReportedAt, at), f.ExpiresAt, f.established()))
		return nil
	})
}

type oldUsage struct {
	store.UsageEntry
	MarkID int64
}

func (u oldUsage) key() spanner.Key { return spanner.Key{u.ApplicationID, u.MarkID, u.UsedOn} }

func (u oldUsage) put(txn *store.Txn, _ store.Application) error {
	u.EntryID = u.MarkID
	txn.PutUsage(u.UsageEntry)
	return nil
}

type oldWebhook struct {
	store.Webhook
	OldSecrets string // JSON
}

func (w oldWebhook) key() spanner.Key { return spanner.Key{w.ApplicationID, w.WebhookID} }

func (w oldWebhook) put(txn *store.Txn, _ store.Application) error {
	err := json.Unmarshal([]byte(w.OldSecrets), &w.Webhook.OldSecrets)
	txn.PutWebhook(w.Webhook)
	return err
}

type oldDelivery struct {
	store.Delivery
	Attempts string // JSON
}

func (d oldDelivery) put(txn *store.Txn) error {
	err := json.Unmarshal([]byte(d.Attempts), &d.Delivery.Attempts)
	txn.PutDelivery(d.Delivery)
	return err
}

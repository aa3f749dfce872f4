// Package tenancy is the cached directory that requests read: tenants, applications, clients and
// credentials. Package admin changes them.
package tenancy

import (
	"context"
	"encoding/base64"
	"log/slog"
	"strings"
	"time"

	"github.com/google/uuid"

	"fingertrackid.dev/ftid/internal/cache"
	"fingertrackid.dev/ftid/internal/policy"
	"fingertrackid.dev/ftid/internal/pseudonym"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/watchlist"
)

// MaxAge is how long an instance may go on using what it has read. With the longest request added,
// a change holds everywhere within 30 s.
const MaxAge = 24 * time.Second

const (
	refreshAfter = 10 * time.Second
	maxCached    = 10_000
	keyPrefix    = "ftid_pk_"
)

// App is an application, ready for requests.
type App struct {
	store.Application
	TenantStatus store.Status
	Keys         *pseudonym.Hasher
	// Webhooks are the IDs of the endpoints that get its assessments.
	Webhooks []string
	Live     Versioned
	// Shadow judges beside Live and changes no answer. It is nil if there is none.
	Shadow *Versioned
	Lists  watchlist.Lists
}

// Scope is all that a key ID leads to. It grants nothing until the MAC is verified.
type Scope struct {
	Credential store.Credential
	Client     store.Client
	App        *App
}

// Directory looks keys up. What it does not find fails with store.ErrNotFound.
type Directory struct {
	store        *store.Store
	credentials  cache.Batcher[store.Credential]
	applications cache.Batcher[store.Application]
	scopes       *cache.Cache[Scope]
	apps         *cache.Cache[*App]
	policies     compiled[*policy.Policy]
	models       compiled[*risk.Model]
	now          func() time.Time
	log          *slog.Logger
}

// NewDirectory makes a Directory with empty caches. If Spanner fails a load that a request waits for,
// the latch opens.
func NewDirectory(s *store.Store, latch *secrets.Latch, now func() time.Time) *Directory {
	d := &Directory{store: s, now: now, log: latch.Log}
	d.policies, d.models = newCompiled(LoadPolicy), newCompiled(LoadModel)
	d.credentials.Fetch = fetch(s, func(c store.Credential) string { return c.KeyID })
	d.applications.Fetch = fetch(s, func(a store.Application) string { return a.ApplicationID })
	d.scopes = newCache(latch, now, d.loadScope)
	d.apps = newCache(latch, now, d.loadApp)
	return d
}

// Scope finds what a signing key belongs to.
func (d *Directory) Scope(ctx context.Context, keyID string) (Scope, error) {
	scope, err := d.scopes.Get(ctx, keyID)
	if err == nil {
		scope.App, err = d.apps.Get(ctx, scope.Credential.ApplicationID)
	}
	return scope, err
}

// App finds an application by the key that browsers send.
func (d *Directory) App(ctx context.Context, applicationKey string) (*App, error) {
	raw, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(applicationKey, keyPrefix))
	id, err := uuid.FromBytes(raw)
	if err != nil || ApplicationKey(id.String()) != applicationKey {
		return nil, store.ErrNotFound
	}
	return d.apps.Get(ctx, id.String())
}

// ApplicationKey is the public name of an application: its ID, spelled for web pages.
func ApplicationKey(applicationID string) string {
	id := uuid.MustParse(applicationID)
	return keyPrefix + base64.RawURLEncoding.EncodeToString(id[:])
}

func (d *Directory) loadScope(ctx context.Context, keyID string) (scope Scope, err error) {
	if scope.Credential, err = lookUp(&d.credentials, keyID); err == nil {
		scope.Client, err = store.Find[store.Client](ctx, d.store.Reader, scope.Credential.ClientID)
	}
	return scope, err
}

func newCache[V any](
	latch *secrets.Latch, now func() time.Time, load func(context.Context, string) (V, error),
) *cache.Cache[V] {
	return cache.New(cache.Options[V]{
		Size: maxCached, MaxAge: MaxAge, RefreshAfter: refreshAfter, Now: now,
		Load: load, Failed: latch.OpenOn(store.ErrUnavailable),
	})
}

func fetch[R store.Entity](s *store.Store, id func(R) string) func(context.Context, []string) (map[string]R, error) {
	return func(ctx context.Context, ids []string) (map[string]R, error) {
		rows, err := store.FindMany[R](ctx, s.Reader, ids)
		found := make(map[string]R, len(rows))
		for _, row := range rows {
			found[id(row)] = row
		}
		return found, err
	}
}

func lookUp[R any](batcher *cache.Batcher[R], id string) (R, error) {
	row, found, err := batcher.Get(id)
	if err == nil && !found {
		err = store.ErrNotFound
	}
	return row, err
}

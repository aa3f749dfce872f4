package tenancy

import (
	"cmp"
	"context"

	"github.com/maypok86/otter/v2"

	"fingertrackid.dev/ftid/internal/pseudonym"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/watchlist"
)

// loadApp takes two round trips: the application's row, and then all that it leads to.
func (d *Directory) loadApp(ctx context.Context, id string) (*App, error) {
	application, err := lookUp(&d.applications, id)
	if err != nil {
		return nil, err
	}
	app := &App{Application: application, Keys: pseudonym.New(application.HashKey)}
	err = store.Together(
		// A database that is being converted has only part of its history, and must answer nothing.
		func() error { return d.store.Ping(ctx) },
		func() error {
			tenant, err := store.Find[store.Tenant](ctx, d.store.Reader, app.TenantID)
			app.TenantStatus = tenant.Status
			return err
		},
		func() (err error) {
			app.Webhooks, err = d.store.Subscribers(ctx, id, store.TopicAssessment)
			return err
		},
		func() (err error) {
			app.Lists, err = watchlist.Load(ctx, d.store.Reader, application, d.now())
			return err
		},
		func() (err error) {
			app.Live, err = d.judge(ctx, id, app.LiveModel(), app.PolicyVersion)
			return err
		},
		func() error {
			app.Shadow = d.shadow(ctx, application)
			return nil
		},
	)
	if err != nil {
		return nil, err
	}
	return app, nil
}

// shadow pairs what is in shadow with the other part's live version. One that does not load is left
// out until the next refresh, because a shadow must never fail a request.
func (d *Directory) shadow(ctx context.Context, app store.Application) *Versioned {
	model, policy, ok := ShadowVersions(app)
	if !ok {
		return nil
	}
	judge, err := d.judge(ctx, app.ApplicationID, model, policy)
	if err != nil {
		d.log.ErrorContext(ctx, "the shadow is not running", "application_id", app.ApplicationID, "error", err)
		return nil
	}
	return &judge
}

// ShadowVersions gives the model and the policy that judge in shadow, if either is there.
func ShadowVersions(app store.Application) (model, policy int64, ok bool) {
	model, policy = *cmp.Or(app.ShadowModel, new(app.LiveModel())), *cmp.Or(app.ShadowPolicy, &app.PolicyVersion)
	return model, policy, app.ShadowModel != nil || app.ShadowPolicy != nil
}

func (d *Directory) judge(ctx context.Context, application string, model, policy int64) (Versioned, error) {
	j := Versioned{PolicyVersion: PolicyVersion(policy)}
	err := store.Together(
		func() (err error) {
			j.Model, err = d.models.get(ctx, d.store.Reader, application, model)
			return err
		},
		func() (err error) {
			j.Policy, err = d.policies.get(ctx, d.store.Reader, application, policy)
			return err
		},
	)
	return j, err
}

// compiled keeps stored versions, which never change, so that a refresh does not compile one again.
type compiled[T any] struct {
	versions *otter.Cache[versionKey, T]
	load     func(context.Context, store.Reader, string, int64) (T, error)
}

type versionKey struct {
	application string
	version     int64
}

func newCompiled[T any](load func(context.Context, store.Reader, string, int64) (T, error)) compiled[T] {
	return compiled[T]{otter.Must(&otter.Options[versionKey, T]{MaximumSize: maxCached}), load}
}

func (c compiled[T]) get(ctx context.Context, from store.Reader, application string, version int64) (T, error) {
	load := func(ctx context.Context, _ versionKey) (T, error) { return c.load(ctx, from, application, version) }
	return c.versions.Get(ctx, versionKey{application, version}, otter.LoaderFunc[versionKey, T](load))
}

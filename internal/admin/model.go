package admin

import (
	"context"
	"errors"
	"unicode/utf8"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
)

// SetModel checks a model's file, stores it as the next version, and makes it live.
func (a *Admin) SetModel(ctx context.Context, id string, source []byte) (store.Model, error) {
	return a.addModel(ctx, id, source, false)
}

// SetShadowModel is SetModel for a version that runs beside the live one.
func (a *Admin) SetShadowModel(ctx context.Context, id string, source []byte) (store.Model, error) {
	return a.addModel(ctx, id, source, true)
}

func (a *Admin) addModel(ctx context.Context, id string, source []byte, inShadow bool) (store.Model, error) {
	if !utf8.Valid(source) {
		return store.Model{}, errors.New("a model is stored as UTF-8 text, and this is not")
	}
	if _, err := risk.ParseModel(source); err != nil {
		return store.Model{}, err
	}
	return Commit(ctx, a, func(ctx context.Context, c *Change) (store.Model, error) {
		app, err := c.Application(ctx, id)
		if err != nil {
			return store.Model{}, err
		}
		latest, err := c.LatestModel(ctx, id)
		added := store.Model{ApplicationID: id, Version: latest + 1, Source: string(source), CreatedAt: c.Now}
		c.AddModel(added)
		if inShadow {
			app.ShadowModel = &added.Version
		} else {
			app.ModelVersion = &added.Version
		}
		c.chose(app, "model.set", ModelPart.Name(added.Version), inShadow)
		return added, err
	})
}

// Model reads a version by its number or name, or for "" the live one. The built-in model is version 0.
func (a *Admin) Model(ctx context.Context, id, name string) (store.Model, error) {
	app, err := Find[store.Application](ctx, a.Store.Reader, id)
	if err != nil {
		return store.Model{}, err
	}
	builtin := risk.Builtin()
	if name != builtin.Version() {
		switch version, err := ModelPart.resolve(ctx, a.Store.Reader, app, name); {
		case err != nil:
			return store.Model{}, err
		case version > 0:
			return a.Store.Model(ctx, id, version)
		}
	}
	file := builtin.File("The built-in model " + builtin.Version() + ".")
	return store.Model{ApplicationID: id, Source: string(file), CreatedAt: app.CreatedAt}, nil
}

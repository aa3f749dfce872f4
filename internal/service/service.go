// Package service wires the parts into one instance. The deployed function and the local stack
// both use it, so there is one code path.
package service

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	"fingertrackid.dev/ftid/internal/api"
	"fingertrackid.dev/ftid/internal/assessment"
	"fingertrackid.dev/ftid/internal/auth"
	"fingertrackid.dev/ftid/internal/config"
	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/evidence"
	"fingertrackid.dev/ftid/internal/ratelimit"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/telemetry"
	"fingertrackid.dev/ftid/internal/tenancy"
)

// Seams are what tests replace. The zero value is production.
type Seams struct {
	Now func() time.Time
	// Judge may replace an application's judge for one request.
	Judge func(context.Context, engine.Judge) engine.Judge
	// Dial applies to the connections to Spanner and to a Secret Manager stand-in.
	Dial []grpc.DialOption
}

// Service is one instance.
type Service struct {
	http.Handler
	store     *store.Store
	manager   *secrets.Manager
	telemetry *telemetry.Telemetry
}

// New makes an instance without waiting for its dependencies; GET /health does that.
func New(ctx context.Context, settings config.Service, log *slog.Logger, seams Seams) (_ *Service, err error) {
	if seams.Now == nil {
		seams.Now = time.Now
	}
	s := &Service{}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close(ctx))
		}
	}()
	if s.store, err = store.Open(ctx, settings.Database, seams.Dial...); err != nil {
		return nil, err
	}
	if s.manager, err = secrets.Open(ctx, settings.SecretPrefix,
		settings.SecretManagerEndpoint, seams.Dial...); err != nil {
		return nil, err
	}
	if s.telemetry, err = telemetry.New(ctx, settings.OTLPEndpoint); err != nil {
		return nil, err
	}

	latch := &secrets.Latch{Probe: s.probe, Now: seams.Now, Log: log}
	vault := secrets.NewVault(s.manager, latch, seams.Now)
	s.Handler, err = api.New(api.Parts{
		Verifier: &auth.Verifier{
			Directory: tenancy.NewDirectory(s.store, latch, seams.Now), Vault: vault, Latch: latch, Store: s.store,
			Now: seams.Now,
		},
		Limiter:     ratelimit.New(s.store, seams.Now),
		Assessments: &assessment.Service{Store: s.store, Sealer: evidence.Sealer{Key: vault.Get}, Judge: seams.Judge},
		Health:      func(ctx context.Context) error { return s.health(ctx, latch, vault) },
		Log:         log, Telemetry: s.telemetry, Now: seams.Now,
		MaxInFlight:       int(settings.MaxInFlight),
		Project:           strings.Split(settings.Database, "/")[1],
		ExplainSignatures: settings.EmulatorHost != "",
	})
	return s, err
}

// Store is the instance's connection, for what a local stack runs beside it.
func (s *Service) Store() *store.Store { return s.store }

// probe decides whether the latch may close: a credential needs both dependencies.
func (s *Service) probe(ctx context.Context) error {
	var checks errgroup.Group
	checks.Go(func() error { return s.store.Ping(ctx) })
	checks.Go(func() error {
		_, err := s.manager.Access(ctx, secrets.Canary, secrets.Latest)
		return err
	})
	return checks.Wait()
}

// health also fetches the sealing key, by both of the names that requests will ask for.
func (s *Service) health(ctx context.Context, latch *secrets.Latch, vault *secrets.Vault) error {
	if err := latch.Check(ctx); err != nil {
		return err
	}
	if err := s.probe(ctx); err != nil {
		return err
	}
	key, err := vault.Get(ctx, secrets.SealingKey, secrets.Latest)
	if err == nil {
		_, err = vault.Get(ctx, secrets.SealingKey, key.Version)
	}
	return err
}

// Close exports pending telemetry and releases the connections.
func (s *Service) Close(ctx context.Context) error {
	err := s.telemetry.Close(ctx)
	if s.manager != nil {
		err = errors.Join(err, s.manager.Close())
	}
	if s.store != nil {
		s.store.Close()
	}
	return err
}

package local

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fingertrackid.dev/ftid/internal/admin"
	"fingertrackid.dev/ftid/internal/config"
	"fingertrackid.dev/ftid/internal/migrate"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/store"
)

// maxInFlight is low because the emulator runs one transaction at a time.
const maxInFlight = 16

// newDatabaseName names an instance of its own too, since one holds only so many databases.
func newDatabaseName() string {
	return "projects/ftid-local/instances/local-" + strings.ToLower(rand.Text()[:12]) + "/databases/ftid"
}

// prepare does what Terraform and ftid migrate do in production.
func (s *Stack) prepare(ctx context.Context, saved *folder) (err error) {
	if s.SecretManager, err = startSecretManager(s.options.Seams.Now, saved); err != nil {
		return err
	}
	s.onClose(s.SecretManager.server.Stop)
	s.Settings = config.Service{
		Database:              saved.Database,
		SecretPrefix:          "projects/ftid-local/secrets/ftid",
		MaxInFlight:           maxInFlight,
		OTLPEndpoint:          s.options.OTLPEndpoint,
		SecretManagerEndpoint: s.SecretManager.Addr,
		EmulatorHost:          os.Getenv(store.EmulatorVariable),
	}
	drop, err := store.CreateOnEmulator(ctx, s.Settings.Database)
	if err != nil && status.Code(err) != codes.AlreadyExists {
		return err
	}
	if saved.path == "" {
		s.stops = append(s.stops, drop)
	}
	s.Admin = &admin.Admin{Actor: "ftid dev", Now: s.options.Seams.Now}
	if s.Admin.Store, err = store.Open(context.WithoutCancel(ctx), s.Settings.Database); err != nil {
		return err
	}
	s.onClose(s.Admin.Store.Close)
	if s.Admin.Secrets, err = secrets.Open(ctx, s.Settings.SecretPrefix, s.SecretManager.Addr); err != nil {
		return err
	}
	s.stops = append(s.stops, func(context.Context) error { return s.Admin.Secrets.Close() })
	if _, err := migrate.Run(ctx, s.Settings.Database, s.Admin.Now, func(string) {}); err != nil {
		return err
	}
	if err := s.Admin.Store.Ping(ctx); err != nil { // This reads back the row just written.
		return fmt.Errorf("the emulator lost a write, as 1.5.38 to 1.5.50 are known to; use another release: %w", err)
	}
	_, err = s.Admin.Secrets.Seed(ctx)
	return err
}

// Package store is the only code that talks to Spanner: schema, rows and transactions.
//
// The request path uses reads by key and mutations, never SQL, which the emulator answers by
// scanning whole tables.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"cloud.google.com/go/spanner"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
)

// EmulatorVariable is the setting that points Google's client at an emulator.
const EmulatorVariable = "SPANNER_EMULATOR_HOST"

// flowWindow is how many bytes of a read may be on their way or waiting: 200 MB a second over a 5 ms link.
const flowWindow = 1 << 20

var (
	// ErrUnavailable marks a failure that a retry may cure. A write may or may not have landed.
	ErrUnavailable = errors.New("spanner unavailable")
	// ErrNotFound means that the row asked for does not exist.
	ErrNotFound = errors.New("not found")
)

// Store is a connection to one database.
type Store struct {
	Reader
	client   *spanner.Client
	emulator *quirks
}

// Open connects to a database. Tests pass dial options to watch and break its calls.
func Open(ctx context.Context, database string, dial ...grpc.DialOption) (*Store, error) {
	// gRPC would wait up to two minutes between dials, and so prolong an outage that has ended.
	redial := backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second}
	connect := grpc.ConnectParams{Backoff: redial, MinConnectTimeout: 5 * time.Second}
	options := []option.ClientOption{
		option.WithGRPCDialOption(grpc.WithConnectParams(connect)),
		// To size its windows, gRPC would follow nearly every reply with a ping.
		option.WithGRPCDialOption(grpc.WithStaticStreamWindowSize(flowWindow)),
		option.WithGRPCDialOption(grpc.WithStaticConnWindowSize(flowWindow)),
		option.WithTelemetryDisabled(),
	}
	s := &Store{}
	s.Reader = Reader{store: s}
	if OnEmulator() {
		s.emulator = newQuirks()
		options = append(options, option.WithGRPCConnectionPool(1))
		dial = slices.Concat(dial, s.emulator.edge.dial()) // last, so that tests see what Spanner would
	}
	for _, d := range dial {
		options = append(options, option.WithGRPCDialOption(d))
	}
	var err error
	config := spanner.ClientConfig{DisableNativeMetrics: true}
	s.client, err = spanner.NewClientWithConfig(ctx, database, config, options...)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", database, err)
	}
	return s, nil
}

// Background is the same connection for work that yields to requests: it runs at low priority.
func (s *Store) Background() *Store {
	low := *s
	low.Reader = Reader{store: &low, priority: lowPriority}
	return &low
}

// Reach checks that the database answers, whatever its schema.
func (s *Store) Reach(ctx context.Context) error {
	_, err := queryRows[int64](ctx, s.Snapshot(), spanner.NewStatement("SELECT 1"))
	return err
}

// OnEmulator reports whether this process talks to an emulator.
func OnEmulator() bool { return os.Getenv(EmulatorVariable) != "" }

// Close releases the connection.
func (s *Store) Close() { s.client.Close() }

// classify marks Spanner's errors as ErrUnavailable. Only a request that Spanner calls malformed
// is known to be lasting and to have written nothing.
func classify(err error) error {
	if !fromSpanner(err) || errors.Is(err, ErrUnavailable) || spanner.ErrCode(err) == codes.InvalidArgument {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func fromSpanner(err error) bool {
	//nolint:staticcheck // the client has no other way to tell its own errors
	_, ok := errors.AsType[*spanner.Error](err)
	return ok
}

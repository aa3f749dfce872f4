// Package testkit gives tests the real stack on the real emulator, and a caller to drive it.
package testkit

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/dev/emulator"
	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/service"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/telemetry"
	"fingertrackid.dev/ftid/internal/testing/contractcheck"
	"fingertrackid.dev/ftid/internal/testing/guard"
)

// Main runs a package's tests with an emulator, and fails if there is none to be had. They and the
// processes that they start reach it through the guard, unless benchmarks run: those would time it.
func Main(m interface{ Run() int }) {
	code, err := runGuarded(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(code)
}

func runGuarded(m interface{ Run() int }) (code int, err error) {
	stop, err := emulator.Ensure(context.Background(), os.Stderr)
	if err != nil {
		return 0, err
	}
	defer stop()
	if flag.Parse(); flag.Lookup("test.bench").Value.String() != "" {
		return m.Run(), nil
	}
	g, err := guard.Start(os.Getenv(store.EmulatorVariable))
	if err != nil {
		return 0, err
	}
	defer g.Stop()
	if err := os.Setenv(store.EmulatorVariable, g.Addr); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// Stack is a local stack that ends with its test.
type Stack struct {
	*local.Stack
	// HTTP checks every response against the contract.
	HTTP *http.Client
	Log  *Log

	t testing.TB
}

// Start starts a stack on a database of its own.
func Start(t testing.TB, options local.Options) *Stack {
	t.Helper()
	s := &Stack{Log: &Log{}, t: t}
	if options.Log == nil {
		options.Log = s.Log
	}
	var err error
	if s.Stack, err = local.Start(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 256, ExpectContinueTimeout: time.Minute}
	s.HTTP = &http.Client{
		Transport:     contractcheck.Transport(t, transport),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	t.Cleanup(func() {
		transport.CloseIdleConnections()
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		if t.Failed() { // a 503 tells its cause to nobody but the log
			t.Log("the latest causes in the service's log:\n", s.Log.causes())
		}
	})
	return s
}

// Caller acts as the stack's own client.
func (s *Stack) Caller() Caller {
	return Caller{Sandbox: s.Sandbox, T: s.t, HTTP: s.HTTP, URL: s.URL, Origin: s.Origin, Now: s.Admin.Now}
}

// Neighbour makes another tenant on the stack, and acts as its client.
func (s *Stack) Neighbour(rate int64) Caller {
	s.t.Helper()
	c := s.Caller()
	c.Sandbox = Must(local.NewSandbox(s.t.Context(), s.Admin, []string{s.Origin}, 0, rate))(s.t)
	return c
}

// Instance starts one more instance on the stack's data, with its own caches, connections and
// latch, and returns its URL. It shares the stack's log and, unless given one, its clock.
func (s *Stack) Instance(seams service.Seams) string {
	s.t.Helper()
	if seams.Now == nil {
		seams.Now = s.Admin.Now
	}
	instance := Must(service.New(context.Background(), s.Settings, s.logger(), seams))(s.t)
	server := httptest.NewServer(instance)
	s.t.Cleanup(func() {
		server.Close()
		if err := instance.Close(context.Background()); err != nil {
			s.t.Error(err)
		}
	})
	return server.URL
}

func (s *Stack) logger() *slog.Logger { return telemetry.NewLogger(s.Log) }

// Must ends the test on an error: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// ScoredBy gives the seams of an instance whose model is the given code.
func ScoredBy(findings func(*risk.Features) []risk.Reason) service.Seams {
	return service.Seams{Judge: func(_ context.Context, judge engine.Judge) engine.Judge {
		judge.Model = risk.ModelOf(judge.Model.Version(), findings)
		return judge
	}}
}

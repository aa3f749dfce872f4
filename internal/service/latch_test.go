package service_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// failSecrets fails every call to Secret Manager, and counts them.
func (w world) failSecrets(code codes.Code) *atomic.Int64 {
	var calls atomic.Int64
	w.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if !call.SecretManager {
			return send()
		}
		calls.Add(1)
		return status.Error(code, "injected")
	})
	return &calls
}

func (w world) stranger() testkit.Caller {
	c := w.c
	c.KeyID = uuid.Must(uuid.NewV7()).String()
	return c
}

func (w world) health(t testing.TB) testkit.Reply {
	return w.c.Do(testkit.Must(http.NewRequest(http.MethodGet, w.URL+"/health", nil))(t))
}

func (w world) wantLatch(t testing.TB, opened, closed int) {
	t.Helper()
	o, c := len(w.Log.Lines("message", "secrets latch opened")), len(w.Log.Lines("message", "secrets latch closed"))
	if o != opened || c != closed {
		t.Errorf("the latch opened %d times and closed %d times, want %d and %d", o, c, opened, closed)
	}
}

func login(c testkit.Caller) testkit.Reply { return c.Assess(c.Event("LOGIN")) }

func TestAnOutageLooksTheSameForEveryKey(t *testing.T) {
	for name, test := range map[string]struct {
		code         codes.Code
		unknownFirst bool
	}{"down": {codes.Unavailable, false}, "down, found by an unknown key": {codes.Unavailable, true},
		"rights lost": {codes.PermissionDenied, false}} {
		t.Run(name, func(t *testing.T) {
			w := start(t, local.Options{})
			cached, known, unknown := w.c, w.Neighbour(100), w.stranger()
			login(cached).Want(201)
			calls := w.failSecrets(test.code)
			order := []testkit.Caller{known, cached, unknown}
			if test.unknownFirst {
				order = []testkit.Caller{unknown, cached, known}
			}
			bodies := map[string]bool{}
			for _, c := range order {
				reply := login(c).Want(503, "assessment-unavailable")
				bodies[strings.Replace(string(reply.Body), reply.Header.Get("X-Correlation-Id"), "", 1)] = true
			}
			if len(bodies) != 1 {
				t.Errorf("the answers differ: %v", bodies)
			}
			malformed := cached
			malformed.KeyID = "x"
			login(malformed).Want(401, "authentication-failed")

			before := calls.Load()
			w.clock.Advance(time.Second)
			for range 10 {
				login(cached).Want(503)
			}
			if probes := calls.Load() - before; probes != 1 {
				t.Errorf("%d probes in one second", probes)
			}

			w.wire.Set(nil)
			w.health(t).Want(503)
			w.clock.Advance(time.Second)
			login(cached).Want(201)
			login(known).Want(201)
			login(unknown).Want(401, "authentication-failed")
			w.health(t).Want(200)
			w.wantLatch(t, 1, 1)
			if line := w.Log.Lines("message", "secrets latch closed")[0]; len(line) <= 3 {
				t.Errorf("Cloud Logging takes the time and the severity, and makes text of a lone message: %v", line)
			}
		})
	}
}

func TestFailingToReadACredentialOpensTheLatch(t *testing.T) {
	w := start(t, local.Options{})
	login(w.c).Want(201)
	w.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if call.Method == "StreamingRead" {
			return status.Error(codes.DeadlineExceeded, "injected")
		}
		return send()
	})
	login(w.stranger()).Want(503)
	w.clock.Advance(time.Second)
	login(w.c).Want(503)
	w.wantLatch(t, 1, 0) // Secret Manager's health is not enough to close it
}

// No request waits for such a refresh, so its failure says nothing of what one would meet.
func TestARefreshThatTimesOutAfterTheAnswerLeavesTheLatchShut(t *testing.T) {
	w := start(t, local.Options{})
	w.c.Assess(w.c.Visit("LOGIN", "alice", testkit.Home())).Want(201)
	w.clock.Advance(11 * time.Second)
	var begun, ended atomic.Int64
	w.wire.Set(func(ctx context.Context, _ testkit.Call, _ func() error) error {
		begun.Add(1)
		defer ended.Add(1)
		<-ctx.Done()
		return status.FromContextError(ctx.Err()).Err()
	})
	event := w.c.Visit("LOGIN", "alice", testkit.Home())
	testkit.Eventually(t, "the refreshes to time out", func() bool {
		return begun.Load() > 0 && ended.Load() == begun.Load()
	})
	w.wire.Set(nil)
	w.clock.Advance(3 * time.Second)
	w.c.Assess(event).Want(201)
	w.wantLatch(t, 0, 0)
}

func TestOneDestroyedSecretFailsOnlyItsKey(t *testing.T) {
	w := start(t, local.Options{})
	other := w.Neighbour(100)
	login(w.c).Want(201)
	if err := w.Admin.Secrets.Destroy(t.Context(), secrets.Credential(w.KeyID), 1); err != nil {
		t.Fatal(err)
	}
	w.clock.Advance(secrets.MaxAge)
	line := w.Log.Line(login(w.c).Want(401, "authentication-failed"))
	if line["severity"] != "ERROR" || !strings.Contains(line["cause"].(string), "DESTROYED") {
		t.Errorf("got %v", line)
	}
	login(other).Want(201)
	w.wantLatch(t, 0, 0)
}

func TestACallerWhoGivesUpLeavesTheLatchShut(t *testing.T) {
	w := start(t, local.Options{})
	var fetches atomic.Int64
	ctx, giveUp := context.WithCancel(t.Context())
	release := make(chan struct{})
	w.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if call.SecretManager {
			fetches.Add(1)
			giveUp()
			<-release
		}
		return send()
	})
	event := w.c.Event("LOGIN")
	w.c.Do(w.c.Request(w.c.Envelope(testkit.Assessments, event), event.Bytes()).WithContext(ctx)).Want(0)
	testkit.Eventually(t, "the attempt to end", func() bool { return len(w.Log.Lines("message", "attempt")) == 1 })
	close(release)

	w.c.Assess(event).Want(201)
	if fetches.Load() != 1 {
		t.Errorf("the secret was fetched %d times: the first fetch should have gone on", fetches.Load())
	}
	w.wantLatch(t, 0, 0)
}

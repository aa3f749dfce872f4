package release

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fingertrackid.dev/ftid/internal/service"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// step names a call that changes the database by what it changes. It is "" for any other call.
func step(call testkit.Call) string {
	switch request := call.Request.(type) {
	case *databasepb.UpdateDatabaseDdlRequest:
		return fmt.Sprintf("schema request %q", request.GetStatements())
	case *spannerpb.ExecuteSqlRequest:
		if verb := strings.Fields(request.GetSql())[0]; verb == "INSERT" || verb == "UPDATE" || verb == "DELETE" {
			return request.GetSql()
		}
	case *spannerpb.CommitRequest:
		var rows []string
		for _, m := range request.GetMutations() {
			write := cmp.Or(m.GetInsert(), m.GetUpdate(), m.GetInsertOrUpdate(), m.GetReplace())
			for _, row := range write.GetValues() {
				rows = append(rows, fmt.Sprint(write.GetTable(), row.AsSlice()[:min(2, len(row.GetValues()))]))
			}
			if m.GetDelete() != nil {
				rows = append(rows, m.GetDelete().String())
			}
		}
		if slices.Sort(rows); len(rows) > 0 {
			return fmt.Sprint("commit ", rows)
		}
	}
	return ""
}

// killer ends each run at the first step that has not yet had both of its deaths: one before it is
// sent, and one after it took effect. A schema request takes effect statement by statement, so its
// second death comes after half of them, and the next run has to ask for the rest.
type killer struct {
	mu     sync.Mutex
	deaths map[string]int
	// These belong to one run.
	cancel func()
	seen   map[string]int
	last   string
}

var errKilled = status.Error(codes.Canceled, "killed")

func (k *killer) tap(_ context.Context, call testkit.Call, send func() error) error {
	name := step(call)
	if name == "" {
		return send()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last != "" {
		return withhold(call, send)
	}
	k.seen[name]++
	name = fmt.Sprint(name, " #", k.seen[name])
	if k.deaths[name] == 2 {
		return send()
	}
	if k.deaths[name] == 0 {
		k.deaths[name], k.last = 1, "before "+name
		defer k.cancel()
		return withhold(call, send)
	}
	if request, is := call.Request.(*databasepb.UpdateDatabaseDdlRequest); is {
		request.Statements = request.Statements[:(len(request.Statements)+1)/2]
	}
	if err := send(); err != nil {
		return err
	}
	k.deaths[name], k.last = 2, "after "+name
	k.cancel()
	return errKilled
}

// withhold lets a step have no effect. A commit goes empty, because the emulator would keep a dead
// transaction's lock.
func withhold(call testkit.Call, send func() error) error {
	if request, is := call.Request.(*spannerpb.CommitRequest); is {
		request.Mutations = nil
		_ = send()
	}
	return errKilled
}

// run migrates once, and says where it died, or "" if it got to the end.
func (k *killer) run(s *site) string {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	k.mu.Lock()
	k.cancel, k.seen, k.last = cancel, map[string]int{}, ""
	k.mu.Unlock()
	wire := &testkit.Wire{}
	wire.Set(k.tap)
	_, err := s.migrate(ctx, wire.Dial()...)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last == "" {
		ok(s.t, err)
	}
	return k.last
}

func TestAConversionKilledAtAnyStepGoesOn(t *testing.T) {
	eachSite(t, releases, func(t *testing.T, s *site) {
		// This instance runs all along. It has a clock of its own, since its latch closes only as time passes.
		clock := testkit.NewClock()
		clock.Advance(s.at.Sub(clock.Now()))
		early := s.caller(0)
		early.URL, early.Now = s.stack.Instance(service.Seams{Now: clock.Now}), clock.Now
		health := func() testkit.Reply {
			clock.Advance(2 * time.Second)
			return early.Do(testkit.Must(http.NewRequest(http.MethodGet, early.URL+"/health", nil))(t))
		}
		retry := s.told("alice-bank")

		k, refusing := &killer{deaths: map[string]int{}}, 0
		for runs, died := 0, "before the first run"; died != ""; runs, died = runs+1, k.run(s) {
			if t.Logf("%.150s", died); runs > 500 {
				t.Fatal("the runs make no progress")
			}
			if reply := health(); reply.Status == 200 { // then nothing may be left to copy
				s.wantAnswer(retry, retry.send(early))
				s.wantExports()
				s.wantViews()
			} else {
				refusing++
				reply.Want(503)
				retry.send(early).Want(503)
				early.Assess(early.Event("LOGIN")).Want(503)
			}
		}
		if refusing < 6 {
			t.Errorf("only %d runs died before the service answered", refusing)
		}
		health().Want(200)
		// That instance's leases lie in the other's future.
		testkit.Must(s.db.Apply(t.Context(), []*spanner.Mutation{spanner.Delete("RateLimits", spanner.AllKeys())}))(t)
		s.wantWhole()
	})
}

package faults

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/testing/tables"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// Most of a sweep is spent waiting for budgets to end, so cases run side by side. Each needs a
// database to itself, because the emulator locks a whole one.
const sweepWorlds = 10

// scenario is a request whose calls are failed.
type scenario struct {
	name, route string
	status      int // when nothing fails
	prepare     func(world) testkit.Doc
	// landed reports whether an event's row shows the request's effect.
	landed func(tables.Entry) bool
	// needs are calls that a recording must have, lest the sweep pass by seeing none.
	needs []string
	// leaveAfter is how long the caller waits for a call that hangs, if not for the whole budget.
	leaveAfter time.Duration
}

func assessed(w world, eventType string) (testkit.Doc, testkit.Reply) {
	doc := w.visit(w.Caller(), eventType, testkit.Home())
	return doc, w.store(w.Caller(), testkit.Assessments, doc)
}

var scenarios = []scenario{{
	name: "new", route: testkit.Assessments, status: http.StatusCreated,
	prepare: func(w world) testkit.Doc { return w.visit(w.Caller(), "WITHDRAWAL", testkit.Home()) },
	landed:  func(tables.Entry) bool { return true },
	needs:   []string{"commit Nonces", "read Tombstones", readSummary, "commit Events"},
}, {
	name: "retry", route: testkit.Assessments, status: http.StatusOK,
	prepare: func(w world) testkit.Doc { doc, _ := assessed(w, "TRADE"); return doc },
	landed:  func(tables.Entry) bool { return true },
	needs:   []string{"commit Nonces", "read Tombstones", "read Events"},
}, {
	// Fraud on a trusted event does the most: it flags the device and folds the history anew.
	name: "feedback", route: testkit.Outcomes, status: http.StatusCreated,
	prepare: func(w world) testkit.Doc { _, made := assessed(w, "LOGIN"); return feedback(made, "outcome", "FRAUD") },
	landed:  func(e tables.Entry) bool { return e.Feedback["outcome"].Value == "FRAUD" },
	needs:   []string{"commit Nonces", "read Events", readSummary, "commit Events"},
}, {
	name: "backfill", route: "/v1/backfill", status: http.StatusOK, prepare: pastFraud,
	landed: func(e tables.Entry) bool { return e.Backfilled },
	needs:  []string{"commit Nonces", "read Tombstones", readSummary, "commit Events"},
	// Its budget of 20 s would make each hang cost that long. A caller who leaves ends it likewise.
	leaveAfter: 2 * time.Second,
}}

// pastFraud does the most that one backfilled event can: it comes before its subject's latest, and is flagged.
func pastFraud(w world) testkit.Doc {
	live, _ := assessed(w, "WITHDRAWAL")
	id := testkit.Fresh("past")
	return testkit.Doc{"schema_version": "1", "external_event_id": id, "events": []testkit.Doc{{
		"external_event_id": id, "event_type": "WITHDRAWAL", "subject_ref": live["subject_ref"],
		"occurred_at": w.clock.Now().Add(-time.Hour).UTC().Format(time.RFC3339), "event_data": live["event_data"],
		"evidence": testkit.Doc{"device_id": testkit.Fresh("device")}, "outcome": "FRAUD",
	}}}
}

// coldNeeds are the calls that fill an instance's caches.
var coldNeeds = []string{"read Credentials", "read Applications", "access credential", "commit RateLimits"}

type sweepCase struct {
	scenario
	warm  bool
	call  string
	fault fault
}

func (c sweepCase) String() string {
	return fmt.Sprint(c.name, map[bool]string{true: "/warm/", false: "/cold/"}[c.warm], c.call, "/", c.fault)
}

func TestEveryCallMayFail(t *testing.T) {
	worlds := make(chan world, sweepWorlds)
	for range sweepWorlds {
		worlds <- newWorld(t)
	}
	var cases []sweepCase
	w := <-worlds
	for _, s := range scenarios {
		// A cold instance makes every call of a warm one, and those that fill its caches.
		warm := record(w, sweepCase{scenario: s, warm: true})
		for _, call := range record(w, sweepCase{scenario: s}) {
			for _, f := range everyFault {
				cases = append(cases, sweepCase{s, slices.Contains(warm, call), call, f})
			}
		}
	}
	worlds <- w
	t.Logf("%d cases", len(cases))

	var running sync.WaitGroup
	for _, c := range slices.Backward(cases) { // feedback has the longest budget, so it goes first
		w := <-worlds
		running.Go(func() {
			defer func() { worlds <- w }()
			t.Run(c.String(), func(t *testing.T) {
				// On a busy machine a budget may end before the call is reached.
				for range 10 {
					if calls, _ := c.run(w.in(t)); slices.Contains(calls, c.call) {
						return
					}
				}
				t.Fatal("the call was never made")
			})
		})
	}
	running.Wait()
}

// record lists the calls of a request that nothing disturbs.
func record(w world, c sweepCase) []string {
	needs := c.needs
	if !c.warm {
		needs = slices.Concat(needs, coldNeeds)
	}
	for range 10 {
		calls, status := c.run(w)
		if status != c.status {
			continue
		}
		w.t.Logf("%s, warm %v: %s", c.name, c.warm, strings.Join(calls, ", "))
		for _, call := range needs {
			if !slices.Contains(calls, call) {
				w.t.Fatalf("the recording lacks %q", call)
			}
		}
		return calls
	}
	w.t.Fatalf("%s never succeeded with nothing failing", c.name)
	return nil
}

// run makes the request on a new instance, and checks its answer, the tables and the retries.
func (c sweepCase) run(w world) (calls []string, status int) {
	w = w.neighbour() // so that an audit reads this case's rows alone
	doc := c.prepare(w)
	in, wire := &injector{target: c.call, fault: c.fault, answered: make(chan struct{})}, &testkit.Wire{}
	if !c.warm {
		wire.Set(in.tap)
	}
	caller := w.tapped(wire)
	if c.warm {
		warmUp := c.prepare(w)
		w.store(caller, c.route, warmUp)
		wire.Set(in.tap)
	}
	envelope := caller.Envelope(c.route, doc)
	request, leaves := caller.Request(envelope, doc.Bytes()), c.leaveAfter > 0 && c.fault.code == hung
	if leaves {
		ctx, cancel := context.WithTimeout(request.Context(), c.leaveAfter)
		defer cancel()
		request = request.WithContext(ctx)
	}
	first := caller.Do(request)
	calls = in.calls()
	wire.Set(nil)
	close(in.answered)

	// Nobody else has this operation, so a new one may not get 200, let alone a 401, 409 or 500.
	succeeded := first.Status == c.status
	if !succeeded && first.Problem() != "assessment-unavailable" && (!leaves || first.Status != 0) {
		w.t.Fatalf("got %d %s\nlogged: %v", first.Status, first.Body, w.Log.Lines("request_id", envelope.RequestID))
	}
	stored := c.find(w, doc)
	if succeeded && len(stored) != 1 {
		w.t.Fatalf("answered %d, with %d rows stored", first.Status, len(stored))
	}

	retry := w.store(caller, c.route, doc)
	if len(stored) > 0 {
		retry.Want(http.StatusOK)
	}
	if succeeded {
		// A batch that is sent again is told so.
		if !bytes.Equal(retry.Body, bytes.Replace(first.Body, []byte(`"STORED"`), []byte(`"DUPLICATE"`), 1)) {
			w.t.Fatalf("first told %s, then %s", first.Body, retry.Body)
		}
		w.settle(func() testkit.Reply {
			return caller.Do(caller.Request(envelope,
				doc.Bytes()))
		}).Want(http.StatusUnauthorized, "request-replayed")
	}
	if stored = c.find(w, doc); len(stored) != 1 {
		w.t.Fatalf("the retry left %d rows", len(stored))
	}
	if c.route == testkit.Assessments && !bytes.Equal(stored[0].Row.Response, retry.Body) {
		w.t.Fatalf("told %s, but stored %s", retry.Body, stored[0].Row.Response)
	}
	return calls, first.Status
}

// find audits the tables, and returns the rows that show a request's effect.
func (c sweepCase) find(w world, doc testkit.Doc) []tables.Entry {
	return slices.DeleteFunc(w.audited(w.ApplicationID), func(e tables.Entry) bool {
		return e.Event.ExternalEventID != doc["external_event_id"] || !c.landed(e)
	})
}

package faults

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

func TestOverloadIsShedBeforeItCostsAnything(t *testing.T) {
	w := newWorld(t)
	w.Settings.MaxInFlight = 2 // of which one client may hold one
	wire := &testkit.Wire{}
	busy, quiet := w.tapped(wire), w.Neighbour(rate)
	quiet.URL = busy.URL
	first := busy.Event("LOGIN")
	w.store(busy, testkit.Assessments, first)
	w.store(quiet, testkit.Assessments, quiet.Event("LOGIN"))

	// A retry takes the client's place and keeps it, since its read is held.
	held, release := make(chan struct{}), make(chan struct{})
	wire.Set(func(ctx context.Context, call testkit.Call, send func() error) error {
		if describe(call) == "read Events" {
			close(held)
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return send()
	})
	holder := make(chan testkit.Reply, 1)
	go func() { holder <- busy.Assess(first) }()
	select {
	case <-held:
	case reply := <-holder:
		t.Fatalf("the retry was not held: %d %s", reply.Status, reply.Body)
	}

	docs, shed := make([]testkit.Doc, 10), make([]testkit.Reply, 10)
	var senders sync.WaitGroup
	for i := range docs {
		docs[i] = busy.Event("TRADE")
		senders.Go(func() { shed[i] = busy.Assess(docs[i]) })
	}
	neighbour := quiet.Assess(quiet.Event("WITHDRAWAL"))
	senders.Wait()
	close(release)
	(<-holder).Want(http.StatusOK)
	wire.Set(nil)

	// The other client gets a place, though the emulator's one transaction may keep it from finishing.
	overloaded := func(reply testkit.Reply) bool {
		return strings.HasPrefix(fmt.Sprint(w.Log.Line(reply)["cause"]), "overloaded")
	}
	if overloaded(neighbour) {
		t.Error("one client's load shed another's request")
	}
	for _, reply := range shed {
		reply.Want(http.StatusServiceUnavailable, "assessment-unavailable")
		if !overloaded(reply) || reply.Header.Get("Retry-After") != "1" {
			t.Errorf("logged %v, with Retry-After %q", w.Log.Line(reply), reply.Header.Get("Retry-After"))
		}
	}
	stored := testkit.Must(w.tables.Snapshot(t.Context(), busy.ApplicationID))(t)
	if len(stored.Events) != 1 {
		t.Errorf("%d assessments are stored", len(stored.Events))
	}
	for _, nonce := range stored.Nonces {
		for _, reply := range shed {
			if nonce.Attempt == reply.Header.Get("X-Correlation-Id") {
				t.Error("a request that was shed wrote its nonce")
			}
		}
	}
	for _, doc := range docs {
		w.store(busy, testkit.Assessments, doc)
	}
}

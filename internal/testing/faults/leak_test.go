package faults

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// The instance stays up while goroutines are counted, since closing it would hide those that a
// request left waiting on a connection.
func TestNoGoroutineOutlivesItsRequest(t *testing.T) {
	w, wire := newWorld(t), &testkit.Wire{}
	c := w.tapped(wire)
	c.HTTP = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}
	known := w.visit(c, "TRADE", testkit.Home())
	w.store(c, testkit.Assessments, known)
	idle := goleak.IgnoreCurrent()

	for _, hang := range []string{
		"commit Nonces", "read Tombstones", readSummary, "commit Events", "read Events", "commit nothing",
		"read Credentials",
	} {
		// The hang ends only when the service gives the call up, or else with the test.
		in := &injector{target: hang, fault: fault{code: hung, after: true}, answered: make(chan struct{})}
		defer close(in.answered)
		wire.Set(in.tap)
		testkit.Eventually(t, hang, func() bool {
			impatient, leave := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer leave()
			doc := c.Event("LOGIN")
			var callers sync.WaitGroup
			callers.Go(func() { c.Assess(known) })
			callers.Go(func() { c.Assess(c.Event("TRADE")) })
			callers.Go(func() {
				c.Do(c.Request(c.Envelope(testkit.Assessments, doc), doc.Bytes()).WithContext(impatient))
			})
			callers.Go(func() {
				stream(strings.TrimPrefix(c.URL, "http://"), "Content-Length: 1000000", " ", time.Millisecond)
			})
			callers.Go(func() { unknownKey(c) })
			callers.Wait()
			return in.struck()
		})
	}
	wire.Set(nil)
	w.store(c, testkit.Assessments, c.Event("LOGIN"))

	left := goleak.Find(idle)
	for deadline := time.Now().Add(patience); left != nil && time.Now().Before(deadline); {
		left = goleak.Find(idle)
	}
	if left != nil {
		t.Fatal(left)
	}
}

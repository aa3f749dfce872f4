package service_test

import (
	"context"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// hangs are the places where a dependency can stop answering, each with the budget that then applies.
var hangs = []struct {
	name   string
	budget time.Duration
	cold   bool
	hang   func(testkit.Call) bool
}{
	{"secret", 750 * time.Millisecond, true, func(c testkit.Call) bool { return c.SecretManager }},
	{"credential", 750 * time.Millisecond, true, func(c testkit.Call) bool { return !c.SecretManager }},
	{"nonce", 200 * time.Millisecond, false, func(c testkit.Call) bool { return c.Method == "Commit" }},
	{"first read", 200 * time.Millisecond, false, func(c testkit.Call) bool { return table(c) == "Tombstones" }},
	{"read and rollback", 200 * time.Millisecond, false,
		func(c testkit.Call) bool { return table(c) == "Traces" || c.Method == "Rollback" }},
	{"commit", 200 * time.Millisecond, false,
		func(c testkit.Call) bool { return c.Method == "Commit" && table(c) == "Events" }},
}

// timeOut sends one request while calls hang, deaf to their own deadlines, and says how long the 503 took.
func timeOut(t testing.TB, cold bool, hang func(testkit.Call) bool) (world, doc, time.Duration) {
	w := start(t, local.Options{})
	if !cold {
		login(w.c).Want(201)
	}
	release := make(chan struct{})
	defer close(release)
	w.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if hang(call) {
			<-release
		}
		return send()
	})
	event, began := w.c.Event("LOGIN"), time.Now()
	w.c.Assess(event.With(doc{"deadline_ms": 200})).Want(503, "assessment-unavailable")
	return w, event, time.Since(began)
}

func TestA503LeavesWhileADependencyStillHangs(t *testing.T) {
	for _, test := range hangs {
		t.Run(test.name, func(t *testing.T) {
			w, event, took := timeOut(t, test.cold, test.hang)
			if took < test.budget {
				t.Errorf("gave up after %s of %s", took, test.budget)
			}
			if retry := w.c.Assess(event); retry.Status != 200 {
				retry.Want(201)
			}
			w.wantLatch(t, 0, 0)
		})
	}
}

// BenchmarkDeadline reports how long after its budget the slowest 503 reached the caller.
func BenchmarkDeadline(b *testing.B) {
	for _, test := range hangs {
		b.Run(test.name, func(b *testing.B) {
			var worst time.Duration
			for b.Loop() {
				_, _, took := timeOut(b, test.cold, test.hang)
				worst = max(worst, took-test.budget)
			}
			b.ReportMetric(worst.Seconds()*1000, "ms-late")
			b.ReportMetric(0, "ns/op")
		})
	}
}

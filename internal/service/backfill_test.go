package service_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fingertrackid.dev/ftid/internal/admin"
	"fingertrackid.dev/ftid/internal/assessment"
	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/testing/tables"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

const day = 24 * time.Hour

// person is a subject on a device and a network of their own.
type person struct {
	c       testkit.Caller
	ref     string
	browser testkit.Browser
}

func somebody(c testkit.Caller) person {
	p := person{c, testkit.Fresh("user"), testkit.Home()}
	p.browser.IP = fmt.Sprintf("2001:db8:%x::1", rand.N(1<<16))
	return p
}

// month is logins, and withdrawals of about 800 to one destination.
func (p person) month(destination string) (events []doc) {
	for _, ago := range []time.Duration{30 * day, 21 * day, 12 * day} {
		events = append(events, p.c.Past("LOGIN", p.ref, p.browser, ago),
			p.c.Past("WITHDRAWAL", p.ref, p.browser, ago-day).With(withdrawal("800", destination)))
	}
	return events
}

func owner(c testkit.Caller, destination string) person {
	p := somebody(c)
	c.Backfill(p.month(destination)...)
	return p
}

func (p person) does(eventType string, members doc) testkit.Assessment {
	p.c.T.Helper()
	return p.c.Assess(p.c.Visit(eventType, p.ref, p.browser).With(members)).Created()
}

func (p person) pays(destination string) testkit.Assessment {
	p.c.T.Helper()
	return p.does("WITHDRAWAL", withdrawal("800", destination))
}

func (w world) features(t *testing.T, a testkit.Assessment) risk.Features {
	t.Helper()
	app := w.applicationOf(t, w.c)
	return testkit.Must(assessment.Explain(t.Context(), w.Admin.Store, app, a.ID, w.clock.Now()))(t).Features
}

func (w world) audit(t *testing.T) tables.Snapshot {
	t.Helper()
	stored := testkit.Must(tables.Open(t, w.Settings.Database).Snapshot(t.Context(), w.ApplicationID))(t)
	if err := stored.Audit(); err != nil {
		t.Error(err)
	}
	return stored
}

func TestBackfillAnswersForEachEvent(t *testing.T) {
	w := start(t, local.Options{})
	p := somebody(w.c)
	past := func(ago time.Duration) doc { return w.c.Past("LOGIN", p.ref, p.browser, ago) }
	first := past(day).With(doc{"event_data": doc{"attributes": doc{"tier": 1}}})
	assessed := past(day).With(doc{"external_event_id": p.does("LOGIN", nil).ExternalEventID})
	other := first.With(doc{"outcome": "FRAUD"})
	got := w.c.Backfill(first, first, other, assessed, past(90*day), past(-301*time.Second), past(-300*time.Second))
	got = append(got, w.c.Backfill(first, other)...)
	const want = "STORED DUPLICATE CONFLICT DUPLICATE EXPIRED FUTURE STORED DUPLICATE CONFLICT"
	if strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
	w.c.Assess(w.c.Event("LOGIN").With(doc{"external_event_id": first["external_event_id"]})).Want(409,
		"idempotency-conflict")
	w.c.Post(testkit.Backfill, testkit.Batch(past(day), doc{"event_type": "LOGIN"})).Want(400, "validation-failed")
	w.c.Post(testkit.Backfill, testkit.Batch(first).With(doc{"x": strings.Repeat("x", 262144)})).Want(413)
	if stored := w.audit(t); len(stored.Events) != 3 || len(stored.UsageEntries) != 1 {
		t.Errorf("%d events and %d usage marks are stored", len(stored.Events), len(stored.UsageEntries))
	}
}

func TestBackfillNeedsItsCapability(t *testing.T) {
	w := start(t, local.Options{})
	only := admin.ClientSettings{Capabilities: &[]string{"assessment:write"}}
	testkit.Must(w.Admin.SetClient(t.Context(), w.ClientID, only))(t)
	w.c.Post(testkit.Backfill, testkit.Batch(somebody(w.c).month("bank")...)).Want(403, "forbidden")
}

func TestBackfilledHistoryIsTheSameInAnyOrder(t *testing.T) {
	w := start(t, local.Options{})
	random := rand.New(rand.NewPCG(1, 1))
	var want risk.Features
	for round, batch := range []int{200, 1, 3, 7} {
		p, bank := somebody(w.c), testkit.Fresh("bank")
		events, phone := p.month(bank), testkit.Abroad()
		for i, amount := range []string{"5", "900", "70"} { // all in one second
			events = append(events,
				w.c.Past("WITHDRAWAL", p.ref, p.browser, time.Hour).With(withdrawal(amount, bank)),
				w.c.Past("LOGIN", p.ref, []testkit.Browser{phone, p.browser}[i%2],
					time.Hour).With(doc{"action": "CHALLENGE_PASSED"}),
				w.c.Past("LOGIN", p.ref, p.browser, time.Minute).With(doc{"event_data": doc{"auth_result": "FAILED"}}))
		}
		if round > 0 {
			random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		}
		batches := slices.Collect(slices.Chunk(events, batch))
		for i, some := range batches {
			if w.c.Backfill(some...); i == len(batches)/2 {
				w.c.Assess(w.c.Event("TRADE").With(doc{"subject_ref": p.ref})).Want(201)
			}
		}
		got := w.features(t, p.pays(bank))
		if round == 0 {
			want = got
		}
		diff := cmp.Diff(want, got)
		if diff != "" || !got.ProvenDevice() || !got.CoolingOff || got.FailedLogins1h != 3 {
			t.Errorf("in batches of %d: %+v\n%s", batch, got, diff)
		}
	}
	w.audit(t)
}

func TestBackfilledEventsSurviveFeedbackAndExpire(t *testing.T) {
	w := start(t, local.Options{})
	p := owner(w.c, "bank")
	w.c.Feedback(p.does("LOGIN", nil), "BLOCKED", 1).Want(201)
	wantAction(t, p.pays("bank"), "ALLOW")
	idle := owner(w.c, "bank")
	w.clock.Advance(79 * day)
	wantReasons(t, idle.does("LOGIN", nil), "NO_HISTORY")
}

func TestALogWithoutDeviceIDsDoesNoHarm(t *testing.T) {
	w := start(t, local.Options{})
	p := somebody(w.c)
	logged := p
	logged.browser.Device = ""
	w.c.Backfill(logged.month("bank")...)
	wantAction(t, person{w.c, p.ref, testkit.Abroad()}.does("LOGIN", nil), "CHALLENGE")
	p.browser.IP, p.browser.ASN = "192.0.2.1", "64501"
	if known, unknown := p.does("LOGIN", nil), somebody(w.c).does("LOGIN", nil); *known.Score < *unknown.Score {
		t.Errorf("the owner gets %v, and someone with no history %v", known.Reasons, unknown.Reasons)
	}
}

package speed

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// BenchmarkBusyAddress compares events at an address and a destination that have had 100,000 events
// in the last minutes, half of them logins of which most failed, with events at ones that have had 10,
// and then at ones that have had 1,000.
func BenchmarkBusyAddress(b *testing.B) {
	r := newRig(b, startStack(b), testkit.Build(b, function))
	addresses, destinations := [2]string{"192.0.2.1", "198.51.100.1"}, [2]string{"quiet", "busy"}
	event := func(which, i int, shape func(eventType, subject string, from testkit.Browser) testkit.Doc) testkit.Doc {
		from := testkit.Home()
		if from.IP = addresses[which]; i%2 == 1 {
			paid := testkit.Doc{"amount": "5", "asset": "BRL", "destination_ref": destinations[which]}
			return shape("WITHDRAWAL", testkit.Fresh("user"), from).With(testkit.Doc{"event_data": paid})
		}
		result := []string{"SUCCEEDED", "FAILED"}[min(i%10, 1)]
		return shape("LOGIN", testkit.Fresh("user"), from).With(testkit.Doc{
			"event_data": testkit.Doc{"auth_result": result},
		})
	}
	past := func(eventType, subject string, from testkit.Browser) testkit.Doc {
		from.Device = ""
		return r.Past(eventType, subject, from, 0)
	}
	fill := func(which, events int) {
		for from := 0; from < events; from += 200 {
			var batch []testkit.Doc
			for i := from; i < min(events, from+200); i++ {
				batch = append(batch, event(which, i, past))
			}
			r.Backfill(batch...)
		}
	}
	fill(1, 100_000)
	round := 0
	compare(b, [2]rig{r, r}, [2]string{"10-events-ms", "100k-events-ms"}, func(which int) (events []testkit.Doc) {
		for i := range 40 {
			if which == 0 && i%2 == 0 { // or the quiet ones would not stay quiet
				round++
				addresses[0], destinations[0] = fmt.Sprintf("10.%d.%d.1", round/250, round%250), testkit.Fresh("quiet")
				fill(0, 10)
			}
			events = append(events, event(which, i, r.Visit))
		}
		return events
	})

	var times [2][]time.Duration
	for round := range rounds {
		addresses[0], destinations[0] = fmt.Sprintf("172.16.%d.1", round), testkit.Fresh("lively")
		fill(0, 1000)
		for which := range times {
			var events []testkit.Doc
			for i := range 40 {
				events = append(events, event(which, i, r.Visit))
			}
			each, _ := r.send(events, 1, 201)
			times[which] = append(times[which], each...)
		}
	}
	report(b, map[string]float64{
		"1k-events-ms": median(times[0]), "100k-beside-1k-ms": median(times[1]),
		"%-moved-from-1k": 100 * (median(times[1])/median(times[0]) - 1),
	})
}

type unwatched struct{}

func (unwatched) Wait(context.Context, time.Duration) error { return nil }
func (unwatched) Deleted(string, int)                       {}

// BenchmarkLongWork sends a subject's trades while 16 reports refold its 10,000 events, and other
// subjects' while 18,000 are erased. Any answer but 201 fails it.
func BenchmarkLongWork(b *testing.B) {
	stack := startStack(b)
	r, home, veteran := newRig(b, stack, testkit.Build(b, function)), testkit.Home(), testkit.Fresh("user")
	grow := func(events int, since time.Duration) {
		var past []testkit.Doc
		for i := range events {
			past = append(past, r.Past("TRADE", veteran, home, since-time.Duration(i)*time.Second))
		}
		r.Backfill(past...)
	}
	// during gives the slowest trade, and how long the work took.
	during := func(subject func() string, work func()) (slowest, took float64) {
		done, began := make(chan struct{}), time.Now()
		go func() { defer close(done); work() }()
		for times := []time.Duration{0}; ; time.Sleep(20 * time.Millisecond) {
			select {
			case <-done:
				return quantile(times, 1), time.Since(began).Seconds()
			default:
				each, _ := r.send([]testkit.Doc{r.Visit("TRADE", subject(), home)}, 1, 201)
				times = append(times, each...)
			}
		}
	}
	grow(10_000, 72*time.Hour)
	var trades []testkit.Assessment
	for range 16 {
		trades = append(trades, r.Assess(r.Visit("TRADE", veteran, home)).Created())
	}
	figures, statuses := map[string]float64{}, make([]int, len(trades))
	figures["refold-slowest-ms"], figures["refold-s"] = during(func() string { return veteran }, func() {
		var reports sync.WaitGroup
		for i, trade := range trades {
			reports.Go(func() { statuses[i] = r.timed.Feedback(trade, "BLOCKED", 1).Status })
		}
		reports.Wait()
	})
	if slices.Max(statuses) != 201 {
		b.Errorf("the reports got %v", statuses)
	}
	grow(8000, 48*time.Hour)
	figures["erase-slowest-ms"], figures["erase-s"] = during(func() string { return testkit.Fresh("user") }, func() {
		if err := stack.Admin.EraseSubject(b.Context(), stack.ApplicationID, veteran, unwatched{}); err != nil {
			b.Error(err)
		}
	})
	report(b, figures)
}

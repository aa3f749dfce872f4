package release

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/admin"
	"fingertrackid.dev/ftid/internal/query"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
	"fingertrackid.dev/ftid/internal/watchlist"
)

// export gives an application's brief records.
func export(t *testing.T, operator *admin.Admin, application string, choice admin.ExportChoice) []map[string]any {
	var records []map[string]any
	for record, err := range testkit.Must(operator.Export(t.Context(), application, choice))(t) {
		records = append(records, brief(t, testkit.Must(record, err)(t)))
	}
	return records
}

func usage(t *testing.T, operator *admin.Admin, application string) []store.Usage {
	today := operator.Now().UTC().Truncate(24 * time.Hour)
	return testkit.Must(operator.Store.Usage(t.Context(), application, today.AddDate(-1, 0, 0), today))(t)
}

// views asks what operators and the console can see of an application, and gives the answers by name.
func views(t *testing.T, operator *admin.Admin, id string) map[string]any {
	ctx, now := t.Context(), operator.Now()
	app := testkit.Must(admin.Find[store.Application](ctx, operator.Store.Reader, id))(t)
	console := func() query.View { return query.NewView(operator.Store, app, now) }
	answers := map[string]any{
		"usage":      usage(t, operator, id),
		"policy":     testkit.Must(operator.Policy(ctx, id, ""))(t).Source,
		"members":    testkit.Must(operator.Members(ctx, id))(t),
		"watchlists": testkit.Must(operator.WatchlistEntries(ctx, id, watchlist.Filter{}))(t).Entries,
		"webhooks":   testkit.Must(operator.Store.Webhooks(ctx, id))(t),
	}

	var queue []string
	for _, waiting := range testkit.Must(console().Queue(ctx, "", query.MaxCases))(t).Cases {
		queue = append(queue, fmt.Sprintf("%s claimed by %q", waiting.Event.Event.ExternalEventID, waiting.Holder))
	}
	answers["queue"] = queue

	// Each page finds its events by another index.
	pages := map[query.Entity]bool{}
	for _, event := range testkit.Must(console().Events(ctx, query.Filter{}, "", 200, 200))(t).Events {
		if sent := testkit.Must(console().Detail(ctx, event.ID))(t).Deliveries; len(sent) > 0 {
			answers["deliveries of "+event.Event.ExternalEventID] = sent
		}
		for _, of := range []query.Entity{event.Subject, event.Device, event.Address, event.Destination} {
			pages[query.Entity{Kind: of.Kind, ID: of.ID}] = true
		}
	}
	delete(pages, query.Entity{})
	for of := range pages {
		var events []string
		for _, event := range testkit.Must(console().Events(ctx, query.Filter{Of: of}, "", 200, 200))(t).Events {
			events = append(events, event.Event.ExternalEventID)
		}
		slices.Sort(events)
		answers[fmt.Sprint("events of ", of.Kind, " ", of.ID)] = events
	}

	counter := query.NewCounter(slog.New(slog.DiscardHandler))
	defer counter.Close()
	testkit.Eventually(t, "the overview's counts", func() bool {
		overview := testkit.Must(console().Overview(ctx, counter, now.Add(-6*time.Hour), now, ""))(t)
		answers["overview"] = fmt.Sprintf("%+v", overview.Total)
		return overview.Behind == 0
	})
	return decoded[map[string]any](t, answers)
}

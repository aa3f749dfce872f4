package infra_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/apiv1/spannerpb"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/service"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// The sizing in docs/deploy.md starts from these counts. With -v this also prints the bytes.
func TestSizingCountsTheRowsOfAnAssessment(t *testing.T) {
	var wire testkit.Wire
	stack := testkit.Start(t, local.Options{Seams: service.Seams{Dial: wire.Dial()}})
	c := stack.Caller()
	browser := testkit.Home()
	browser.Signals = testkit.Doc{"fingerprint": "f"}
	event := c.Visit("WITHDRAWAL", "user", browser)

	var mu sync.Mutex
	rows, size := map[string]int{}, map[string]int{}
	wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		err := send()
		if commit, ok := call.Request.(*spannerpb.CommitRequest); ok && err == nil {
			mu.Lock()
			defer mu.Unlock()
			for _, mutation := range commit.Mutations {
				write := cmp.Or(mutation.GetInsert(), mutation.GetInsertOrUpdate(), mutation.GetUpdate())
				for _, row := range write.GetValues() {
					rows[write.Table]++
					for _, value := range row.Values {
						size[write.Table] += len(value.GetStringValue())
					}
				}
			}
		}
		return err
	})
	c.Assess(event).Want(201)

	mu.Lock()
	defer mu.Unlock()
	delete(rows, "RateLimits") // one write serves a block of requests
	doc := read(t, "../docs/deploy.md")
	listed := doc[strings.Index(doc, "| Table |"):strings.Index(doc, "| Total |")]
	if documented := strings.Count(listed, "\n| `"); documented != len(rows) {
		t.Errorf("docs/deploy.md lists %d tables, and an assessment writes %v", documented, rows)
	}
	indexed := countIndexRows(t, stack.Settings.Database)
	var total, totalIndexed int
	for table, count := range rows {
		t.Logf("%s: %d rows, %d bytes as sent (BYTES in base64)", table, count, size[table])
		if line := fmt.Sprintf("| `%s` | %d | %d |", table, count, indexed[table]); !strings.Contains(doc, line) {
			t.Errorf("docs/deploy.md lacks %s", line)
		}
		total, totalIndexed = total+count, totalIndexed+indexed[table]
	}
	if line := fmt.Sprintf("| Total | %d | %d |", total, totalIndexed); !strings.Contains(doc, line) {
		t.Errorf("docs/deploy.md lacks %s", line)
	}
}

// countIndexRows adds up the rows of each table's indexes.
func countIndexRows(t *testing.T, database string) map[string]int {
	config := spanner.ClientConfig{DisableNativeMetrics: true}
	client := testkit.Must(spanner.NewClientWithConfig(t.Context(), database, config))(t)
	defer client.Close()
	var indexes []struct{ Owner, Name string }
	check(t, spanner.SelectAll(client.Single().Query(t.Context(), spanner.NewStatement(`
		SELECT TABLE_NAME AS Owner, INDEX_NAME AS Name FROM INFORMATION_SCHEMA.INDEXES
		WHERE TABLE_SCHEMA = '' AND INDEX_TYPE = 'INDEX'`)), &indexes))
	counts := map[string]int{}
	for _, x := range indexes {
		rows := client.Single().ReadUsingIndex(t.Context(), x.Owner, x.Name,
			spanner.AllKeys(), []string{"ApplicationId"})
		check(t, rows.Do(func(*spanner.Row) error { counts[x.Owner]++; return nil }))
	}
	return counts
}

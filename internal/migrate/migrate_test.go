package migrate_test

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/spansql"

	"fingertrackid.dev/ftid/internal/migrate"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// Package release tests the conversions.
func TestMain(m *testing.M) { testkit.Main(m) }

func TestAnEmptyDatabaseGetsTheSchemaInOneRequestWithNoBackfill(t *testing.T) {
	name := "projects/ftid-local/instances/migrate/databases/d" + strings.ToLower(rand.Text()[:12])
	drop := testkit.Must(store.CreateOnEmulator(t.Context(), name))(t)
	t.Cleanup(func() { _ = drop(context.Background()) })
	var requests [][]string
	wire := &testkit.Wire{}
	wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if request, is := call.Request.(*databasepb.UpdateDatabaseDdlRequest); is {
			requests = append(requests, request.GetStatements())
		}
		return send()
	})
	for _, want := range []int{1, 0} {
		applied := testkit.Must(migrate.Run(t.Context(), name, time.Now, func(string) {}, wire.Dial()...))(t)
		if len(applied) != want || len(requests) != 1 {
			t.Fatalf("applied %v, in %d requests so far", applied, len(requests))
		}
	}
	var latest spansql.ID
	for _, text := range requests[0] {
		switch s := testkit.Must(spansql.ParseDDLStmt(text))(t).(type) {
		case *spansql.CreateIndex:
			if s.Table != latest {
				t.Errorf("%s does not come straight after its table", s.Name)
			}
		case *spansql.CreateTable:
			latest = s.Name
			expires := slices.ContainsFunc(s.Columns, func(c spansql.ColumnDef) bool { return c.Name == "ExpiresAt" })
			if expires && s.RowDeletionPolicy == nil {
				t.Errorf("the rows of %s expire, and nothing deletes them", s.Name)
			}
		default:
			t.Errorf("%.60s changes a table that could have been made so", text)
		}
	}
}

func TestTheFirstFormatsDefaultPolicyNeverChanges(t *testing.T) {
	const released = "d4d0377d3cd37a87"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(testkit.Must(os.ReadFile("format1_policy.yaml"))(t))); got != released {
		t.Errorf("got the digest %s: policies that were stored over this file would change their meaning", got)
	}
}

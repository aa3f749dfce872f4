package admin_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/apiv1/spannerpb"

	"fingertrackid.dev/ftid/internal/admin"
	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/service"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// world is a stack on a clock of its own, and an operator whose calls pass through a wire.
// It is also that operator's Progress.
type world struct {
	*testkit.Stack
	t       *testing.T
	clock   *testkit.Clock
	wire    testkit.Wire
	admin   *admin.Admin
	db      *spanner.Client
	deleted func(what string, count int)
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, clock: testkit.NewClock(), deleted: func(string, int) {}}
	w.Stack = testkit.Start(t, local.Options{Seams: service.Seams{Now: w.clock.Now}})
	w.admin = &admin.Admin{
		Store: testkit.Must(store.Open(t.Context(), w.Settings.Database, w.wire.Dial()...))(t),
		Secrets: testkit.Must(secrets.Open(t.Context(), w.Settings.SecretPrefix,
			w.SecretManager.Addr, w.wire.Dial()...))(t),
		Actor: "tester", Now: w.clock.Now,
	}
	w.db = testkit.Must(spanner.NewClientWithConfig(t.Context(), w.Settings.Database,
		spanner.ClientConfig{DisableNativeMetrics: true}))(t)
	t.Cleanup(func() {
		w.db.Close()
		w.admin.Store.Close()
		w.ok(w.admin.Secrets.Close())
	})
	return w
}

func (w *world) Wait(_ context.Context, left time.Duration) error {
	w.clock.Advance(min(left, 7*time.Second))
	return nil
}

func (w *world) Deleted(what string, count int) { w.deleted(what, count) }

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func second[T any](_ T, err error) error { return err }

// scan lists every secret, and every row of every table that the database says it has, as
// "Table: values". Nothing in it comes from the code under test.
func (w *world) scan() (tables, lines []string) {
	query := func(sql string, each func(*spanner.Row)) {
		w.ok(w.db.Single().Query(w.t.Context(), spanner.NewStatement(sql)).Do(func(row *spanner.Row) error {
			each(row)
			return nil
		}))
	}
	query("SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = ''", func(row *spanner.Row) {
		tables = append(tables, row.ColumnValue(0).GetStringValue())
	})
	for _, table := range tables {
		query("SELECT * FROM "+table, func(row *spanner.Row) { lines = append(lines, table+": "+row.String()) })
	}
	for _, name := range w.SecretManager.Names() {
		lines = append(lines, "Secrets: "+name)
	}
	return append(tables, "Secrets"), lines
}

// since lists what is stored now and was not before, and the other way round.
func (w *world) since(before []string) (added, lost []string) {
	_, now := w.scan()
	without := func(all, some []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return slices.Contains(some, line) })
	}
	return without(now, before), without(before, now)
}

func inTable(lines []string, table string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return !strings.HasPrefix(line, table+": ")
	})
}

// live gives a subject a row in every table that requests write, and returns one operation.
func live(c testkit.Caller, subject string, browser testkit.Browser) testkit.Doc {
	c.T.Helper()
	login := c.Visit("LOGIN", subject, browser).With(testkit.Doc{"session_ref": "session-" + subject})
	c.Assess(login).Created()
	c.Feedback(c.Assess(c.Visit("WITHDRAWAL", subject, browser)).Created(), "FRAUD", 1).Want(201)
	return login
}

// crashAndResume runs work until it finishes, cutting each run off just after the first write
// that no earlier run made. It returns the number of crashes.
func (w *world) crashAndResume(work func(context.Context) error) (crashes int) {
	w.t.Helper()
	defer w.wire.Set(nil)
	var made sync.Map
	for ; crashes < 100; crashes++ {
		ctx, crash := context.WithCancel(w.t.Context())
		w.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
			name := nameOfWrite(call)
			if name != "" && ctx.Err() != nil {
				return ctx.Err()
			}
			err := send()
			if _, again := made.LoadOrStore(name, true); name != "" && !again {
				crash()
			}
			return err
		})
		err := work(ctx)
		crashed := ctx.Err() != nil
		if crash(); !crashed {
			w.ok(err)
			return crashes
		}
	}
	w.t.Fatal("it never finishes")
	return crashes
}

// nameOfWrite tells writes apart, except those that every run makes anew. It is "" for a read.
func nameOfWrite(call testkit.Call) string {
	if call.Method == "DeleteSecret" {
		return fmt.Sprint(call.Request)
	}
	commit, _ := call.Request.(*spannerpb.CommitRequest)
	if len(commit.GetMutations()) == 0 {
		return ""
	}
	for _, m := range commit.GetMutations() {
		if deletion := m.GetDelete(); deletion != nil && deletion.GetTable() != "AuditEntries" {
			return deletion.String()
		}
	}
	return fmt.Sprintf("%T", commit.GetMutations()[0].GetOperation())
}

package guard_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner"
	database "cloud.google.com/go/spanner/admin/database/apiv1"
	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// The tests ask for no guard of their own, so they also show that testkit.Main sets one up.
func TestMain(m *testing.M) { testkit.Main(m) }

// db is a database with Google's own clients.
type db struct {
	*spanner.Client
	t     *testing.T
	admin *database.DatabaseAdminClient
}

func newDB(t *testing.T, schema ...string) db {
	name := "projects/guard/instances/guard/databases/d" + strings.ToLower(rand.Text())
	drop := testkit.Must(store.CreateOnEmulator(t.Context(), name))(t)
	config := spanner.ClientConfig{DisableNativeMetrics: true}
	d := db{
		Client: testkit.Must(spanner.NewClientWithConfig(t.Context(), name, config))(t),
		t:      t, admin: testkit.Must(database.NewDatabaseAdminClient(t.Context()))(t),
	}
	t.Cleanup(func() {
		d.Close()
		_, _ = d.admin.Close(), drop(context.Background())
	})
	if len(schema) > 0 {
		allowed(t, d.change(schema...))
	}
	return d
}

func (d db) change(statements ...string) error {
	request := &databasepb.UpdateDatabaseDdlRequest{Database: d.DatabaseName(), Statements: statements}
	update, err := d.admin.UpdateDatabaseDdl(d.t.Context(), request)
	if err != nil {
		return err
	}
	return update.Wait(d.t.Context())
}

func (d db) apply(mutations ...*spanner.Mutation) error {
	_, err := d.Apply(d.t.Context(), mutations)
	return err
}

func (d db) query(sql string, params map[string]any) error {
	return drain(d.Single().Query(d.t.Context(), spanner.Statement{SQL: sql, Params: params}))
}

func drain(rows *spanner.RowIterator) error { return rows.Do(func(*spanner.Row) error { return nil }) }

// numbered repeats a text, with each # replaced by 0, 1 and so on.
func numbered(text string, n int) (texts []string) {
	for i := range n {
		texts = append(texts, strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return texts
}

func list(text string, n int) string { return strings.Join(numbered(text, n), ", ") }

func allowed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("refused: %.300v", err.Error())
	}
}

func refused(t *testing.T, err error, code codes.Code, words string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %.300v, want %v with %q", fmt.Sprint(err), code, words)
	}
}

// Some of these limits are the emulator's own. They are here so that a release which drops one is noticed.
func TestSizesAtAndOverTheirLimits(t *testing.T) {
	d := newDB(t, "CREATE TABLE T (K STRING(MAX), V STRING(MAX), S STRING(MAX), B BYTES(MAX), A ARRAY<BYTES(MAX)>) "+
		"PRIMARY KEY (K)", "CREATE INDEX ByV ON T (V)", "CREATE TABLE U (K STRING(MAX)) PRIMARY KEY (K)")
	text := func(n int) string { return strings.Repeat("x", n) }
	put := func(key, column string, value any) error {
		return d.apply(spanner.Replace("T", []string{"K", column}, []any{key, value}))
	}
	const inValues = "SELECT 1 FROM U WHERE LENGTH(K) IN "
	for name, c := range map[string]struct {
		limit int
		try   func(n int) error
		code  codes.Code
		words string
	}{
		"key": {8 << 10, func(n int) error { return d.apply(spanner.Insert("U", []string{"K"}, []any{text(n)})) },
			codes.InvalidArgument, "8192"},
		"index key": {8 << 10, func(n int) error { return put("k", "V", text(n-1)) },
			codes.InvalidArgument, "8192"},
		"string cell": {2_621_440, func(n int) error { return put("k", "S", text(n)) },
			codes.FailedPrecondition, "maximum size"},
		"bytes cell": {10 << 20, func(n int) error { return put("k", "B", make([]byte, n)) },
			codes.FailedPrecondition, "maximum size"},
		"array cell": {10 << 20, func(n int) error { return put("k", "A", [][]byte{{1}, make([]byte, n-1)}) },
			codes.FailedPrecondition, "maximum size"},
		"statement": {1_000_000, func(n int) error { return d.query("SELECT 1"+strings.Repeat(" ", n-8), nil) },
			codes.InvalidArgument, "length"},
		"IN list": {10_000, func(n int) error { return d.query(inValues+"("+list("#", n)+") OR K IN (K, K)", nil) },
			codes.InvalidArgument, "IN operator"},
		"IN array": {10_000, func(n int) error {
			return d.query(inValues+"UNNEST(@a)", map[string]any{"a": make([]int64, n)})
		}, codes.InvalidArgument, "IN operator"},
		"parameters": {950, func(n int) error {
			params := map[string]any{}
			for _, name := range numbered("p#", n) {
				params[name] = 1
			}
			return d.query(inValues+"("+list("@p#", n)+")", params)
		}, codes.InvalidArgument, "parameters"},
		"joins": {20, func(n int) error {
			joins := strings.Join(numbered("JOIN (SELECT 1) t# ON TRUE", n), " ")
			return d.query("SELECT 1 FROM (SELECT 1) "+joins, nil)
		}, codes.InvalidArgument, "joins"},
		"columns of an index key": {16, func(n int) error {
			return d.change(fmt.Sprintf("CREATE TABLE W%d (K INT64, %s) PRIMARY KEY (K)", n, list("C# INT64", n)),
				fmt.Sprintf("CREATE INDEX WByAll%d ON W%[1]d (%s)", n, list("C#", n-1)))
		}, codes.InvalidArgument, "too many keys"},
	} {
		t.Run(name, func(t *testing.T) {
			allowed(t, c.try(c.limit))
			refused(t, c.try(c.limit+1), c.code, c.words)
		})
	}
}

func TestRequestSizes(t *testing.T) {
	d := newDB(t)
	const envelope, words = 500, "payload size" // a request has less than that beside its padding
	query := func(n int) error { return d.query("SELECT LENGTH(@a)", map[string]any{"a": strings.Repeat("x", n)}) }
	allowed(t, query(10<<20-envelope))
	refused(t, query(10<<20), codes.InvalidArgument, words)

	change := func(n int) error {
		return d.change("CREATE TABLE T (K INT64) PRIMARY KEY (K)" + strings.Repeat(" ", n))
	}
	refused(t, change(10<<20), codes.InvalidArgument, words)
	allowed(t, change(10<<20-envelope))

	get := func(n int) error {
		request := &databasepb.GetDatabaseRequest{Name: d.DatabaseName()}
		padding := &spannerpb.ExecuteSqlRequest{Sql: strings.Repeat("x", n)} // a field that the request lacks
		request.ProtoReflect().SetUnknown(testkit.Must(proto.Marshal(padding))(t))
		_, err := d.admin.GetDatabase(t.Context(), request)
		return err
	}
	allowed(t, get(1<<20-envelope))
	refused(t, get(1<<20), codes.InvalidArgument, words)
}

func TestWhatDependsOnTheKindOfTransaction(t *testing.T) {
	d, ctx := newDB(t, "CREATE TABLE T (K INT64) PRIMARY KEY (K)"), t.Context()
	type reader interface {
		ReadWithOptions(context.Context, string, spanner.KeySet, []string, *spanner.ReadOptions) *spanner.RowIterator
		Query(context.Context, spanner.Statement) *spanner.RowIterator
	}
	query := func(sql string) func(reader) error {
		return func(r reader) error { return drain(r.Query(ctx, spanner.NewStatement(sql))) }
	}
	locked := func(r reader) error {
		options := &spanner.ReadOptions{LockHint: spannerpb.ReadRequest_LOCK_HINT_EXCLUSIVE}
		return drain(r.ReadWithOptions(ctx, "T", spanner.AllKeys(), []string{"K"}, options))
	}
	hinted := query("@{LOCK_SCANNED_RANGES=exclusive} SELECT K FROM T")
	schema := query("SELECT TABLE_NAME FROM information_schema.tables")
	readWrite := func(read func(reader) error) error {
		_, err := d.ReadWriteTransaction(ctx, func(_ context.Context, txn *spanner.ReadWriteTransaction) error {
			return read(txn)
		})
		return err
	}
	allowed(t, readWrite(locked))
	allowed(t, readWrite(hinted))
	refused(t, readWrite(schema), codes.InvalidArgument, "INFORMATION_SCHEMA")

	for _, begin := range []func() *spanner.ReadOnlyTransaction{d.Single, d.ReadOnlyTransaction} {
		allowed(t, schema(begin()))
		refused(t, locked(begin()), codes.InvalidArgument, "lock hint")
		refused(t, hinted(begin()), codes.InvalidArgument, "lock hint")
	}
	inline := d.ReadOnlyTransaction().WithBeginTransactionOption(spanner.InlinedBeginTransaction)
	defer inline.Close()
	allowed(t, schema(inline))
	refused(t, locked(inline), codes.InvalidArgument, "lock hint")
}

func TestWhatAMigrationNeedsPassesThrough(t *testing.T) {
	d := newDB(t, "CREATE TABLE T (K INT64, V INT64) PRIMARY KEY (K)")
	allowed(t, d.apply(spanner.Insert("T", []string{"K"}, []any{1})))
	update := spanner.NewStatement("UPDATE T SET V = 1 WHERE V IS NULL")
	if rows := testkit.Must(d.PartitionedUpdate(t.Context(), update))(t); rows != 1 {
		t.Errorf("updated %d rows", rows)
	}
	operations := d.admin.ListOperations(t.Context(),
		&longrunningpb.ListOperationsRequest{Name: d.DatabaseName() + "/operations"})
	if first := testkit.Must(operations.Next())(t); !first.GetDone() {
		t.Errorf("listed %v", first)
	}
	refused(t, d.apply(spanner.Insert("T", []string{"K"}, []any{1})), codes.AlreadyExists, "")
}

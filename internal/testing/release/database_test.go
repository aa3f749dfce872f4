package release

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"cloud.google.com/go/spanner"
	databaseadmin "cloud.google.com/go/spanner/admin/database/apiv1"
	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// database is one on the emulator, seen with no knowledge of any format.
type database struct {
	*spanner.Client
	t     *testing.T
	admin *databaseadmin.DatabaseAdminClient
}

func openDatabase(t *testing.T, name string) database {
	d := database{t: t, Client: testkit.Must(spanner.NewClient(t.Context(), name))(t)}
	t.Cleanup(d.Close)
	d.admin = testkit.Must(databaseadmin.NewDatabaseAdminClient(t.Context()))(t)
	t.Cleanup(func() { ok(t, d.admin.Close()) })
	return d
}

// restore makes the database that the release left.
func (f *fixture) restore(t *testing.T) database {
	name := "projects/ftid-local/instances/release/databases/ftid-" + strings.ToLower(rand.Text()[:12])
	drop := testkit.Must(store.CreateOnEmulator(t.Context(), name))(t)
	t.Cleanup(func() { ok(t, drop(context.Background())) })
	d := openDatabase(t, name)
	schema := &databasepb.UpdateDatabaseDdlRequest{Database: name, Statements: f.ddl}
	ok(t, testkit.Must(d.admin.UpdateDatabaseDdl(t.Context(), schema))(t).Wait(t.Context()))
	d.insert(f.tables)
	return d
}

func (d database) insert(tables []table) {
	var inserts []*spanner.Mutation
	for _, table := range tables {
		for _, row := range table.Rows {
			values := make([]any, len(row))
			for i, text := range row {
				values[i] = d.value(text)
			}
			inserts = append(inserts, spanner.Insert(table.Name, table.Columns, values))
		}
	}
	testkit.Must(d.Apply(d.t.Context(), inserts))(d.t)
}

func (d database) value(text jsontext.Value) spanner.GenericColumnValue {
	value := structpb.NewStringValue(base64.StdEncoding.EncodeToString(text))
	if text.Kind() != '{' {
		ok(d.t, protojson.Unmarshal(text, value))
	}
	return spanner.GenericColumnValue{Value: value}
}

// schema gives each table and index as its sorted lines, since added columns come last.
func (d database) schema() (statements []string) {
	request := &databasepb.GetDatabaseDdlRequest{Database: d.DatabaseName()}
	for _, statement := range testkit.Must(d.admin.GetDatabaseDdl(d.t.Context(), request))(d.t).GetStatements() {
		lines := strings.Split(statement, "\n")
		slices.Sort(lines[1:])
		statements = append(statements, strings.Join(lines, "\n"))
	}
	slices.Sort(statements)
	return statements
}

// rows gives every table's sorted rows.
func (d database) rows() map[string][]string {
	const columns = `SELECT TABLE_NAME, ARRAY_AGG(COLUMN_NAME) FROM INFORMATION_SCHEMA.COLUMNS
		WHERE TABLE_SCHEMA = '' GROUP BY TABLE_NAME`
	ctx, tables := d.t.Context(), map[string][]string{}
	ok(d.t, d.Single().Query(ctx, spanner.NewStatement(columns)).Do(func(row *spanner.Row) error {
		var table string
		var names []string
		if err := row.Columns(&table, &names); err != nil {
			return err
		}
		slices.Sort(names)
		tables[table] = nil
		defer func() { slices.Sort(tables[table]) }()
		return d.Single().Read(ctx, table, spanner.AllKeys(), names).Do(func(row *spanner.Row) error {
			tables[table] = append(tables[table], row.String())
			return nil
		})
	}))
	return tables
}

// putSecrets leaves a stand-in with the fixture's secrets and no others.
func (f *fixture) putSecrets(t *testing.T, into *local.SecretManager) {
	conn := testkit.Must(grpc.NewClient(into.Addr, grpc.WithTransportCredentials(insecure.NewCredentials())))(t)
	defer func() { ok(t, conn.Close()) }()
	ctx, manager := t.Context(), secretmanagerpb.NewSecretManagerServiceClient(conn)
	for _, name := range into.Names() {
		testkit.Must(manager.DeleteSecret(ctx, &secretmanagerpb.DeleteSecretRequest{Name: name}))(t)
	}
	for _, s := range f.secrets {
		project, id, _ := strings.Cut(s.Name, "/secrets/")
		testkit.Must(manager.CreateSecret(ctx, &secretmanagerpb.CreateSecretRequest{Parent: project, SecretId: id}))(t)
		for _, data := range s.Versions {
			testkit.Must(manager.AddSecretVersion(ctx, &secretmanagerpb.AddSecretVersionRequest{
				Parent: s.Name, Payload: &secretmanagerpb.SecretPayload{Data: data},
			}))(t)
		}
	}
}

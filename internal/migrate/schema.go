package migrate

import (
	"context"
	_ "embed" // for the schema
	"errors"
	"fmt"
	"strings"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/spansql"
	"github.com/googleapis/gax-go/v2"
	"google.golang.org/api/iterator"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

//go:embed schema.sql
var schema string

// catalog is what a database has.
type catalog struct {
	// nullable is by table or index, and then by column.
	nullable map[string]map[string]bool
	// indexes gives each one's table.
	indexes map[string]string
}

func (c catalog) table(name string) bool { return c.nullable[name] != nil }

func (c catalog) column(table, name string) bool {
	_, has := c.nullable[table][name]
	return has
}

func (m *migration) readCatalog(ctx context.Context) error {
	m.has = catalog{map[string]map[string]bool{}, map[string]string{}}
	query := spanner.NewStatement(`
		SELECT TABLE_NAME, COLUMN_NAME, IS_NULLABLE FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ''
		UNION ALL
		SELECT INDEX_NAME, COLUMN_NAME, '' FROM INFORMATION_SCHEMA.INDEX_COLUMNS
		WHERE TABLE_SCHEMA = '' AND INDEX_TYPE = 'INDEX'
		UNION ALL
		SELECT TABLE_NAME, INDEX_NAME, INDEX_TYPE FROM INFORMATION_SCHEMA.INDEXES
		WHERE TABLE_SCHEMA = '' AND INDEX_TYPE = 'INDEX'`)
	err := m.db.Client().Single().Query(ctx, query).Do(func(row *spanner.Row) error {
		var table, name, what string
		err := row.Columns(&table, &name, &what)
		if !m.has.table(table) {
			m.has.nullable[table] = map[string]bool{}
		}
		if what == "INDEX" {
			m.has.indexes[name] = table
		} else {
			m.has.nullable[table][name] = what == "YES"
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("reading the schema: %w", err)
	}
	return nil
}

// extend adds the tables, columns and indexes that the database lacks. The running release goes on meanwhile.
func (m *migration) extend(ctx context.Context) error {
	ddl, err := spansql.ParseDDL("schema.sql", schema)
	if err != nil {
		return err
	}
	var missing []string
	for _, statement := range ddl.List {
		switch s := statement.(type) {
		case *spansql.CreateIndex:
			if m.has.indexes[string(s.Name)] == "" {
				missing = append(missing, s.SQL())
			}
		case *spansql.CreateTable:
			missing = append(missing, m.has.lacksOf(s)...)
		default:
			return fmt.Errorf("the schema may hold only tables and indexes, and not %.60q", s.SQL())
		}
	}
	return m.change(ctx, missing)
}

func (c catalog) lacksOf(table *spansql.CreateTable) (statements []string) {
	if !c.table(string(table.Name)) {
		return []string{table.SQL()}
	}
	for _, column := range table.Columns {
		// Spanner adds only columns that may be null. A conversion fills and then constrains the others.
		if column.NotNull = false; !c.column(string(table.Name), string(column.Name)) {
			add := spansql.AlterTable{Name: table.Name, Alteration: spansql.AddColumn{Def: column}}
			statements = append(statements, add.SQL())
		}
	}
	return statements
}

// The emulator refuses a change while a transaction is open. It is then sent again, this often.
const busyTries, busyPause = 2000, 5 * time.Millisecond

// change applies statements in one request, which Spanner does much faster than one at a time.
func (m *migration) change(ctx context.Context, statements []string) (err error) {
	if len(statements) == 0 {
		return nil
	}
	request := &databasepb.UpdateDatabaseDdlRequest{Database: m.db.Client().DatabaseName(), Statements: statements}
	update, err := m.admin.UpdateDatabaseDdl(ctx, request)
	for try := 1; try < busyTries && busy(err) && gax.Sleep(ctx, busyPause) == nil; try++ {
		update, err = m.admin.UpdateDatabaseDdl(ctx, request)
	}
	if err == nil {
		err = update.Wait(ctx)
	}
	if err != nil {
		return fmt.Errorf("changing the schema: %w", err)
	}
	return m.readCatalog(ctx)
}

func busy(err error) bool {
	return status.Code(err) == codes.FailedPrecondition && strings.Contains(err.Error(), "already in progress")
}

// awaitOperations returns once no change to the schema is under way. One outlives the run that began
// it, and the schema shows it only when it has ended.
func (m *migration) awaitOperations(ctx context.Context) error {
	operations := m.admin.ListOperations(ctx, &longrunningpb.ListOperationsRequest{
		Name: m.db.Client().DatabaseName() + "/operations",
	})
	for {
		op, err := operations.Next()
		if errors.Is(err, iterator.Done) {
			return nil
		}
		if err == nil && !op.GetDone() && op.GetMetadata().MessageIs(&databasepb.UpdateDatabaseDdlMetadata{}) {
			m.progress("Waiting for a change to the schema that is under way: " + op.GetName())
			// Whether it fails does not matter, since the schema then says what is left.
			update := m.admin.UpdateDatabaseDdlOperation(op.GetName())
			if err = update.Wait(ctx); update.Done() {
				err = nil
			}
		}
		if err != nil {
			return fmt.Errorf("looking for unfinished changes to the schema: %w", err)
		}
	}
}

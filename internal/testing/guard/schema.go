package guard

import (
	"context"
	"slices"
	"strings"
	"sync"

	"cloud.google.com/go/spanner/admin/database/apiv1/databasepb"
	"cloud.google.com/go/spanner/spansql"
)

// schema is what the counts need of a database. Its names are in upper case, since Spanner's match in any.
type schema struct {
	tables map[string]*table
	// unread counts the statements that spansql cannot parse. Each may be an index of any table.
	unread int
}

type table struct {
	name    string
	columns map[string]spansql.ColumnDef
	key     []string
	// derived counts the columns that are generated or have a default.
	derived int
	// indexes has the columns of each index, with the stored ones and the table's key.
	indexes  [][]string
	children []*table
}

func upper[Name ~string](name Name) string { return strings.ToUpper(string(name)) }

// table returns an empty table for a name that the schema does not have.
func (s *schema) table(name string) *table {
	if t := s.tables[upper(name)]; t != nil {
		return t
	}
	return &table{name: name, columns: map[string]spansql.ColumnDef{}}
}

// parseSchema reads the statements of GetDatabaseDdl.
func parseSchema(statements []string) *schema {
	s := &schema{tables: map[string]*table{}}
	for _, text := range statements {
		statement, err := spansql.ParseDDLStmt(text)
		if err != nil {
			s.unread++
			continue
		}
		switch statement := statement.(type) {
		case *spansql.CreateTable:
			s.addTable(statement)
		case *spansql.CreateIndex:
			s.addIndex(statement.Table, append(columnsOf(statement.Columns), statement.Storing...))
		case *spansql.CreateSearchIndex:
			s.addIndex(statement.Table, append(columnsOf(statement.Columns), statement.Storing...))
		case *spansql.AlterTable:
			if added, ok := statement.Alteration.(spansql.AddConstraint); ok {
				s.addConstraint(statement.Name, added.Constraint)
			}
		}
	}
	return s
}

func (s *schema) addTable(create *spansql.CreateTable) {
	t := &table{name: string(create.Name), columns: map[string]spansql.ColumnDef{}}
	s.tables[upper(create.Name)] = t
	for _, column := range create.Columns {
		t.columns[upper(column.Name)] = column
		if column.Generated != nil || column.Default != nil {
			t.derived++
		}
	}
	for _, part := range create.PrimaryKey {
		t.key = append(t.key, upper(part.Column))
	}
	if create.Interleave != nil {
		parent := s.table(string(create.Interleave.Parent))
		parent.children = append(parent.children, t)
	}
	for _, constraint := range create.Constraints {
		s.addConstraint(create.Name, constraint)
	}
}

// addConstraint gives a foreign key the indexes that back it, unless a primary key does.
func (s *schema) addConstraint(name spansql.ID, constraint spansql.TableConstraint) {
	backed := func(name spansql.ID, columns []spansql.ID) {
		key := s.table(string(name)).key
		same := func(column spansql.ID, part string) bool { return upper(column) == part }
		if !slices.EqualFunc(columns, key[:min(len(key), len(columns))], same) {
			s.addIndex(name, columns)
		}
	}
	if foreign, ok := constraint.Constraint.(spansql.ForeignKey); ok {
		backed(name, foreign.Columns)
		backed(foreign.RefTable, foreign.RefColumns)
	}
}

func (s *schema) addIndex(name spansql.ID, columns []spansql.ID) {
	t := s.table(string(name))
	s.tables[upper(name)] = t
	index := slices.Clone(t.key)
	for _, column := range columns {
		if !slices.Contains(index, upper(column)) {
			index = append(index, upper(column))
		}
	}
	t.indexes = append(t.indexes, index)
}

func columnsOf(key []spansql.KeyPart) (columns []spansql.ID) {
	for _, part := range key {
		columns = append(columns, part.Column)
	}
	return columns
}

func (g *Guard) readSchema(ctx context.Context, database string) (*schema, error) {
	request := &databasepb.GetDatabaseDdlRequest{Database: database}
	ddl, err := databasepb.NewDatabaseAdminClient(g.emulator).GetDatabaseDdl(ctx, request)
	if err != nil {
		return nil, err
	}
	return parseSchema(ddl.GetStatements()), nil
}

type cachedSchema struct {
	mu     sync.Mutex
	schema *schema
}

// schemaOf returns the schema of a session's database, which the caller must not change.
func (g *Guard) schemaOf(ctx context.Context, session string) (_ *schema, err error) {
	database, _, _ := strings.Cut(session, "/sessions/")
	entry, _ := g.schemas.LoadOrStore(database, &cachedSchema{})
	cached := entry.(*cachedSchema)
	cached.mu.Lock()
	defer cached.mu.Unlock()
	if cached.schema == nil {
		cached.schema, err = g.readSchema(ctx, database)
	}
	return cached.schema, err
}

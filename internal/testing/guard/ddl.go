package guard

import (
	"slices"

	"cloud.google.com/go/spanner/spansql"
)

// maxSlowStatements is how many statements of one request may backfill or validate.
const maxSlowStatements = 10

// checkDDL checks a request's statements, and applies them to the schema as it goes.
func checkDDL(s *schema, statements []string) error {
	slow := 0
	fresh := "" // the table that was just made, and since then has only been given indexes
	for _, text := range statements {
		statement, err := spansql.ParseDDLStmt(text)
		if err != nil {
			slow, fresh = slow+1, ""
			continue
		}
		if index, ok := statement.(*spansql.CreateIndex); ok && upper(index.Table) == fresh {
			continue
		}
		if err := s.checkAlteration(statement); err != nil {
			return err
		}
		fresh = ""
		if s.isSlow(statement) {
			slow++
		} else if create, ok := statement.(*spansql.CreateTable); ok && s.tables[upper(create.Name)] == nil {
			fresh = upper(create.Name)
		}
		s.apply(statement)
	}
	if slow > maxSlowStatements {
		return invalid("Too many DDL statements that require data validation in request. Limit %d. (It has %d.)",
			maxSlowStatements, slow)
	}
	return nil
}

// checkAlteration refuses to add NOT NULL to an array.
func (s *schema) checkAlteration(statement spansql.DDLStmt) error {
	if alter, ok := statement.(*spansql.AlterTable); ok {
		column, _ := alter.Alteration.(spansql.AlterColumn)
		to, _ := column.Alteration.(spansql.SetColumnType)
		if to.Type.Array && to.NotNull && !s.table(string(alter.Name)).columns[upper(column.Name)].NotNull {
			return invalid("Cannot add NOT NULL to ARRAY column %s.%s.", alter.Name, column.Name)
		}
	}
	return nil
}

// isSlow says whether a statement backfills or validates, on a table that may have rows.
func (s *schema) isSlow(statement spansql.DDLStmt) bool {
	switch statement := statement.(type) {
	case *spansql.CreateIndex, *spansql.CreateSearchIndex:
		return true
	case *spansql.CreateTable:
		return slices.ContainsFunc(statement.Constraints, func(c spansql.TableConstraint) bool {
			_, foreign := c.Constraint.(spansql.ForeignKey)
			return foreign
		})
	case *spansql.AlterIndex:
		_, adds := statement.Alteration.(spansql.AddStoredColumn)
		return adds
	case *spansql.AlterTable:
		switch change := statement.Alteration.(type) {
		case spansql.AddConstraint:
			return true
		case spansql.AddColumn:
			return change.Def.Generated != nil || change.Def.Default != nil || change.Def.NotNull
		case spansql.AlterColumn:
			return tightens(s.table(string(statement.Name)).columns[upper(change.Name)], change.Alteration)
		}
	}
	return false
}

// tightens says whether a column's rows have to be checked or filled. Those of an unknown column do.
func tightens(from spansql.ColumnDef, change spansql.ColumnAlteration) bool {
	switch to := change.(type) {
	case spansql.SetColumnType:
		return from.Name == "" || to.NotNull && !from.NotNull || to.Default != nil && from.Default == nil ||
			to.Type.Base != from.Type.Base || to.Type.Len < from.Type.Len
	case spansql.SetColumnOptions:
		return to.Options.AllowCommitTimestamp != nil && *to.Options.AllowCommitTimestamp
	case spansql.DropDefault:
		return false
	}
	return true
}

// apply keeps the tables' names and columns up to date for the request's later statements.
func (s *schema) apply(statement spansql.DDLStmt) {
	switch statement := statement.(type) {
	case *spansql.CreateTable:
		if s.tables[upper(statement.Name)] == nil {
			s.addTable(statement)
		}
	case *spansql.DropTable:
		delete(s.tables, upper(statement.Name))
	case *spansql.RenameTable:
		for _, op := range statement.TableRenameOps {
			s.rename(op.FromName, op.ToName)
		}
	case *spansql.AlterTable:
		columns := s.table(string(statement.Name)).columns
		switch change := statement.Alteration.(type) {
		case spansql.RenameTo:
			s.rename(statement.Name, change.ToName)
		case spansql.AddColumn:
			columns[upper(change.Def.Name)] = change.Def
		case spansql.AlterColumn:
			if to, ok := change.Alteration.(spansql.SetColumnType); ok {
				columns[upper(change.Name)] = spansql.ColumnDef{
					Name: change.Name, Type: to.Type, NotNull: to.NotNull, Default: to.Default,
				}
			}
		}
	}
}

func (s *schema) rename(from, to spansql.ID) {
	t := s.table(string(from))
	delete(s.tables, upper(from))
	s.tables[upper(to)] = t
}

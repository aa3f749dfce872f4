package guard_test

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
)

const tooSlow = "require data validation"

// Each case is followed by as many slow statements as fill the request, and then by one more.
func TestTenStatementsMayBackfillOrValidate(t *testing.T) {
	const newTable = "CREATE TABLE N (K INT64, V INT64) PRIMARY KEY (K)"
	for name, c := range map[string]struct {
		slow       int
		statements []string
	}{
		"nothing else":             {0, nil},
		"indexes of a new table":   {0, []string{newTable, "CREATE INDEX A ON N (V)", "CREATE INDEX B ON N (V, K)"}},
		"an index of an old table": {1, []string{"CREATE INDEX A ON T (V)"}},
		"an index that comes late": {1, []string{
			newTable, "ALTER TABLE T ADD COLUMN X BOOL", "CREATE INDEX A ON N (V)"}},
		"an index after another's": {2, []string{newTable, "CREATE INDEX A ON T (V)", "CREATE INDEX B ON N (V)"}},
		"a table that is not new": {1, []string{
			"CREATE TABLE IF NOT EXISTS T (K INT64) PRIMARY KEY (K)", "CREATE INDEX A ON T (V)"}},
		"a generated column": {1, []string{"ALTER TABLE T ADD COLUMN X INT64 AS (V + 1) STORED"}},
		"defaults": {2, []string{
			"ALTER TABLE T ADD COLUMN X INT64 DEFAULT (0)", "ALTER TABLE T ALTER COLUMN V SET DEFAULT (1)"}},
		"NOT NULL": {1, []string{"ALTER TABLE T ADD COLUMN X INT64", "ALTER TABLE T ALTER COLUMN X INT64 NOT NULL"}},
		"a looser column": {0, []string{
			"ALTER TABLE T ALTER COLUMN S STRING(20) NOT NULL", "ALTER TABLE T ALTER COLUMN S STRING(MAX)"}},
		"a shorter column": {1, []string{
			"ALTER TABLE T ALTER COLUMN S STRING(20)", "ALTER TABLE T ALTER COLUMN S STRING(15)"}},
		"commit timestamps": {1, []string{
			"ALTER TABLE T ALTER COLUMN Seen SET OPTIONS (allow_commit_timestamp = true)"}},
		"a stored column": {1, []string{"ALTER INDEX ByV ADD STORED COLUMN S"}},
		"constraints": {3, []string{
			"ALTER TABLE T ADD CONSTRAINT C CHECK (V > 0)", "ALTER TABLE T ADD FOREIGN KEY (V) REFERENCES F (K)",
			"CREATE TABLE N (K INT64, FOREIGN KEY (K) REFERENCES F (K)) PRIMARY KEY (K)"}},
		"drops":                    {0, []string{"DROP INDEX ByV", "ALTER TABLE T DROP COLUMN V", "DROP TABLE T"}},
		"what spansql cannot read": {1, []string{"ANALYZE"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDB(t, "CREATE TABLE F (K INT64, V INT64) PRIMARY KEY (K)",
				"CREATE TABLE T (K INT64, V INT64, S STRING(10) NOT NULL, Seen TIMESTAMP) PRIMARY KEY (K)",
				"CREATE INDEX ByV ON T (V)")
			upTo := func(total int) []string {
				return slices.Concat(c.statements, numbered("CREATE INDEX F# ON F (V)", total-c.slow))
			}
			refused(t, d.change(upTo(11)...), codes.InvalidArgument, tooSlow)
			allowed(t, d.change(upTo(10)...))
		})
	}
}

// Not every emulator can rename, so this goes by the guard's count alone.
func TestARenamedTableKeepsItsColumns(t *testing.T) {
	d := newDB(t, "CREATE TABLE A (K INT64, S STRING(10)) PRIMARY KEY (K)",
		"CREATE TABLE B (K INT64, S STRING(30)) PRIMARY KEY (K)")
	err := d.change(append(numbered("CREATE INDEX I# ON A (S)", 10), "RENAME TABLE A TO C, B TO A",
		"ALTER TABLE C ALTER COLUMN S STRING(20)", "ALTER TABLE A ALTER COLUMN S STRING(20)")...)
	refused(t, err, codes.InvalidArgument, "It has 11.")
}

func TestAnArrayCannotBecomeNotNull(t *testing.T) {
	d := newDB(t, "CREATE TABLE T (K INT64, A ARRAY<STRING(1)>, B ARRAY<STRING(1)> NOT NULL) PRIMARY KEY (K)")
	allowed(t, d.change("ALTER TABLE T ALTER COLUMN B ARRAY<STRING(2)> NOT NULL"))
	refused(t, d.change("ALTER TABLE T ALTER COLUMN A ARRAY<STRING(1)> NOT NULL"), codes.InvalidArgument, "ARRAY")
}

package guard_test

import (
	"slices"
	"testing"

	"cloud.google.com/go/spanner"
	"google.golang.org/grpc/codes"
)

// Each case is filled up to the limit with deletions of a row that is not there.
func TestACommitMayHold80000Mutations(t *testing.T) {
	d := newDB(t,
		"CREATE TABLE Filler (K INT64) PRIMARY KEY (K)",
		"CREATE TABLE Plain (K INT64, A INT64, B INT64) PRIMARY KEY (K)",
		"CREATE TABLE Derived (K INT64, L INT64, G INT64 AS (K + 1) STORED) PRIMARY KEY (K, L)",
		"CREATE TABLE Indexed (K INT64, A INT64, B INT64, C INT64) PRIMARY KEY (K)",
		"CREATE TABLE Child (K INT64, L INT64) PRIMARY KEY (K, L), INTERLEAVE IN PARENT Indexed ON DELETE CASCADE",
		"CREATE TABLE Refers (K INT64, P INT64, FOREIGN KEY (P) REFERENCES Plain (K)) PRIMARY KEY (K)")
	row := func(kind func(string, map[string]any) *spanner.Mutation, table string, key int, columns ...string,
	) *spanner.Mutation {
		values := map[string]any{"K": key}
		for _, column := range columns {
			values[column] = 1
		}
		return kind(table, values)
	}
	for key := range 6 {
		allowed(t, d.apply(row(spanner.InsertMap, "Indexed", key), row(spanner.InsertMap, "Child", key, "L"),
			row(spanner.InsertMap, "Child", key)))
	}
	// These come after the first commits, so the guard has to read the schema again.
	allowed(t, d.change("CREATE INDEX ByA ON Indexed (A)", "CREATE INDEX ByB ON Indexed (B)",
		"CREATE INDEX ByL ON Child (L)"))

	// The emulator takes seconds over 80,000 deletions, so most of them count 50.
	allowed(t, d.change(append([]string{"CREATE TABLE BigFiller (K INT64, V INT64) PRIMARY KEY (K)"},
		numbered("CREATE INDEX I# ON BigFiller (V)", 49)...)...))
	applyWith := func(m *spanner.Mutation, more int) error {
		keys := func(n int) spanner.KeySet { return spanner.KeySetFromKeys(slices.Repeat([]spanner.Key{{0}}, n)...) }
		return d.apply(m, spanner.Delete("BigFiller", keys(more/50)), spanner.Delete("Filler", keys(more%50)))
	}
	for _, c := range []struct {
		name     string
		count    int
		mutation *spanner.Mutation
	}{
		{"columns", 3, row(spanner.InsertMap, "Plain", 1, "A", "B")},
		{"a generated column", 2 + 1 + 2, row(spanner.InsertMap, "Derived", 1, "L")},
		{"an insert", 2 + 2, row(spanner.InsertMap, "Indexed", 10, "A")},
		{"an update beside the indexes", 2, row(spanner.UpdateMap, "Indexed", 10, "C")},
		{"an update of one index", 2 + 2, row(spanner.UpdateMap, "Indexed", 10, "B")},
		{"an insert or update", 2 + 2 + 1, row(spanner.InsertOrUpdateMap, "Indexed", 10, "A")},
		{"a foreign key", 2 + 1, row(spanner.InsertMap, "Refers", 1, "P")},
		{"a range with no index", 1, spanner.Delete("Derived", spanner.AllKeys())},
		{"a row with two children", 1 + 2 + 2, spanner.Delete("Indexed", spanner.Key{0})},
		{"a range of three such", 1 + 3*(2+2),
			spanner.Delete("Indexed", spanner.KeyRange{Start: spanner.Key{1}, End: spanner.Key{4}})},
	} {
		t.Run(c.name, func(t *testing.T) {
			refused(t, applyWith(c.mutation, 80_001-c.count), codes.InvalidArgument, "too many mutations")
			allowed(t, applyWith(c.mutation, 80_000-c.count))
		})
	}
}

func TestACommitMayHold100MiBWithItsIndexEntries(t *testing.T) {
	d := newDB(t, append([]string{"CREATE TABLE T (K INT64, A INT64, V BYTES(MAX)) PRIMARY KEY (K)"},
		numbered("CREATE INDEX I# ON T (A) STORING (V)", 19)...)...)
	put := func(size int) error {
		const keySize = 8
		return d.apply(spanner.Insert("T", []string{"K", "V"}, []any{1, make([]byte, size-keySize)}))
	}
	refused(t, put(5<<20+1), codes.InvalidArgument, "maximum total bytes-size")
	allowed(t, put(5<<20))
}

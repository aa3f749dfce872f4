package guard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"cloud.google.com/go/spanner/spansql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	maxMutations   = 80_000    // of a commit, with its index entries
	maxCommitBytes = 100 << 20 // likewise
	maxCellBytes   = 10 << 20  // which the emulator checks for each element of an array, but not for the whole
)

// tally adds up a commit.
type tally struct {
	guard            *Guard
	commit           *spannerpb.CommitRequest
	schema           *schema
	mutations, bytes int
}

func (g *Guard) checkCommit(ctx context.Context, commit *spannerpb.CommitRequest) error {
	if len(commit.GetMutations()) == 0 {
		return nil
	}
	s, err := g.schemaOf(ctx, commit.GetSession())
	if err != nil {
		return err
	}
	sum := tally{guard: g, commit: commit, schema: s}
	for _, m := range commit.GetMutations() {
		if write := cmp.Or(m.GetInsert(), m.GetUpdate(), m.GetInsertOrUpdate(), m.GetReplace()); write != nil {
			sum.mutations += len(write.GetValues()) * s.mutationsPerRow(m, write)
			err = sum.addBytes(write)
		} else {
			err = sum.addDelete(ctx, m.GetDelete())
		}
		if err != nil {
			return err
		}
	}
	switch {
	case sum.mutations > maxMutations:
		return invalid("The transaction contains too many mutations. (Maximum number: %d. It has %d.)",
			maxMutations, sum.mutations)
	case sum.bytes > maxCommitBytes:
		return invalid("The transaction exceeds the maximum total bytes-size that can be handled by Spanner. "+
			"(Maximum size: %d. It has %d.)", maxCommitBytes, sum.bytes)
	}
	return nil
}

// mutationsPerRow counts the columns, one for an index entry that is added, and two for one that is
// replaced. A write that may find a row or none counts as the dearer of the two.
func (s *schema) mutationsPerRow(m *spannerpb.Mutation, write *spannerpb.Mutation_Write) int {
	t := s.table(write.GetTable())
	count := len(write.GetColumns()) + 2*s.unread
	if t.derived > 0 {
		count += t.derived + len(t.key)
	}
	changes := func(column string) bool {
		return t.columns[column].Generated != nil ||
			slices.ContainsFunc(write.GetColumns(), func(c string) bool { return strings.EqualFold(c, column) })
	}
	for _, index := range t.indexes {
		switch {
		case m.GetInsert() != nil:
			count++
		case m.GetReplace() != nil || slices.ContainsFunc(index[len(t.key):], changes):
			count += 2
		case m.GetInsertOrUpdate() != nil:
			count++
		}
	}
	return count
}

// addBytes counts each value once for its table and once for each index that holds it.
func (sum *tally) addBytes(write *spannerpb.Mutation_Write) error {
	t := sum.schema.table(write.GetTable())
	for i, name := range write.GetColumns() {
		column, copies := upper(name), 1+sum.schema.unread
		for _, index := range t.indexes {
			if slices.Contains(index, column) {
				copies++
			}
		}
		for _, row := range write.GetValues() {
			if i >= len(row.GetValues()) {
				return nil // the emulator refuses this
			}
			size := sizeOf(row.GetValues()[i], t.columns[column])
			if size > maxCellBytes {
				return status.Errorf(codes.FailedPrecondition,
					"New value exceeds the maximum size limit for this column: %s.%s, size: %d, limit: %d.",
					t.name, name, size, maxCellBytes)
			}
			sum.bytes += copies * size
		}
	}
	return nil
}

// fixedSizes are the storage sizes that Spanner's page on data types gives.
var fixedSizes = map[spansql.TypeBase]int{
	spansql.Bool: 1, spansql.Date: 4, spansql.Int64: 8, spansql.Float64: 8, spansql.Timestamp: 12, spansql.Numeric: 22,
}

func sizeOf(value *structpb.Value, column spansql.ColumnDef) (size int) {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NullValue:
		return 0
	case *structpb.Value_ListValue:
		for _, element := range kind.ListValue.GetValues() {
			size += sizeOf(element, column)
		}
		return size
	}
	text := value.GetStringValue()
	if fixed, ok := fixedSizes[column.Type.Base]; ok && column.Name != "" {
		return fixed
	}
	if column.Type.Base == spansql.Bytes {
		return len(strings.TrimRight(text, "=")) * 3 / 4
	}
	return len(text)
}

// addDelete counts one for each key or range, and one for each index entry that goes with them.
func (sum *tally) addDelete(ctx context.Context, deletion *spannerpb.Mutation_Delete) error {
	t, set := sum.schema.table(deletion.GetTable()), deletion.GetKeySet()
	sum.mutations += len(set.GetKeys())*(1+len(t.indexes)+sum.schema.unread) + len(set.GetRanges())
	if set.GetAll() {
		sum.mutations++
	}
	ranges := &spannerpb.KeySet{All: set.GetAll(), Ranges: slices.Clone(set.GetRanges())}
	if err := sum.addEntries(ctx, t, ranges); err != nil {
		return err
	}
	for _, key := range set.GetKeys() { // a row's key is the prefix of its children's
		ranges.Ranges = append(ranges.Ranges, &spannerpb.KeyRange{
			StartKeyType: &spannerpb.KeyRange_StartClosed{StartClosed: key},
			EndKeyType:   &spannerpb.KeyRange_EndClosed{EndClosed: key},
		})
	}
	for below := slices.Clone(t.children); len(below) > 0; below = append(below[1:], below[0].children...) {
		if err := sum.addEntries(ctx, below[0], ranges); err != nil {
			return err
		}
	}
	return nil
}

// addEntries asks the emulator how many rows are in the ranges, within the commit's transaction if
// it has begun.
func (sum *tally) addEntries(ctx context.Context, t *table, ranges *spannerpb.KeySet) error {
	perRow := len(t.indexes) + sum.schema.unread
	if perRow == 0 || len(t.key) == 0 || !ranges.GetAll() && len(ranges.GetRanges()) == 0 {
		return nil
	}
	request := &spannerpb.ReadRequest{
		Session: sum.commit.GetSession(), Table: t.name, Columns: []string{string(t.columns[t.key[0]].Name)},
		KeySet: ranges,
	}
	if id := sum.commit.GetTransactionId(); id != nil {
		request.Transaction = &spannerpb.TransactionSelector{Selector: &spannerpb.TransactionSelector_Id{Id: id}}
	}
	rows, err := spannerpb.NewSpannerClient(sum.guard.emulator).StreamingRead(ctx, request)
	for err == nil {
		var part *spannerpb.PartialResultSet
		part, err = rows.Recv()
		sum.mutations += perRow * len(part.GetValues())
		if part.GetChunkedValue() { // the next part has the rest of the same value
			sum.mutations -= perRow
		}
	}
	// Any other failure is the commit's too, or is about a commit that landed and is being sent again.
	if status.Code(err) != codes.Aborted {
		return nil
	}
	return err
}

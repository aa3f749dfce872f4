package faults

import (
	"reflect"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/stored"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

func TestTheAuditSeesHalfAnOperation(t *testing.T) {
	w := newWorld(t)
	_, made := assessed(w, "WITHDRAWAL")
	w.store(w.Caller(), testkit.Outcomes, feedback(made, "outcome", "FRAUD"))
	entries := w.audited(w.ApplicationID)
	whole := testkit.Must(w.tables.Snapshot(t.Context(), w.ApplicationID))(t)

	for _, table := range []string{"Tombstones", "UsedTokens", "Events", "Traces", "Bindings", "UsageEntries"} {
		rows := reflect.ValueOf(whole).FieldByName(table)
		for i := range rows.Len() {
			others := reflect.AppendSlice(rows.Slice3(0, i, i), rows.Slice(i+1, rows.Len()))
			for change, changed := range map[string]reflect.Value{
				"without": others, "with twice": reflect.Append(rows.Slice3(0, rows.Len(), rows.Len()), rows.Index(i)),
			} {
				part := whole
				if reflect.ValueOf(&part).Elem().FieldByName(table).Set(changed); part.Audit() == nil {
					t.Errorf("the audit passes %s row %d of %s", change, i, table)
				}
			}
		}
	}

	i := slices.IndexFunc(whole.Traces, func(row store.Trace) bool { return row.Role == int64(history.Summary) })
	subject := testkit.Must(history.Decode(whole.Traces[i]))(t).Summary
	subject.Learn(&entries[0].Kept.Sighting, risk.Standing{})
	twice := &stored.Trace{Value: &stored.Trace_Summary{Summary: subject.Stored()}}
	if whole.Traces[i].Value = testkit.Must(proto.Marshal(twice))(t); whole.Audit() == nil {
		t.Error("the audit passes with an event counted twice in its subject's history")
	}
}

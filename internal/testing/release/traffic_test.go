package release

import (
	"context"
	"slices"
	"sync"
	"testing"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// turn is how many commits the old release makes between two steps: a new assessment and two reports.
const turn = 3

// oldRelease makes the commits that the real one made after the dump, in their order.
type oldRelease struct {
	*site
	mu      sync.Mutex
	commits [][]*spanner.Mutation
	landed  []bool
	copied  bool
}

func newOldRelease(s *site) *oldRelease {
	old := &oldRelease{site: s, landed: make([]bool, len(s.traffic))}
	for _, e := range s.traffic {
		commit := another(&old.commits)
		for _, text := range e.Commit {
			mutation := &spannerpb.Mutation{}
			ok(s.t, protojson.Unmarshal(text, mutation))
			*commit = append(*commit, testkit.Must(spanner.WrapMutation(mutation))(s.t))
		}
	}
	return old
}

// commit makes one, and says whether it landed.
func (o *oldRelease) commit(i int) bool {
	_, err := o.db.Apply(o.t.Context(), o.commits[i], spanner.ApplyAtLeastOnce())
	if code := spanner.ErrCode(err); err != nil && code != codes.NotFound && code != codes.FailedPrecondition {
		o.t.Errorf("the old release's %s: %v", o.traffic[i].Name, err)
	}
	o.landed[i] = err == nil
	return o.landed[i]
}

// takeTurn goes on up to the first refusal. It keeps the last turn back for tryAll.
func (o *oldRelease) takeTurn() {
	next := slices.Index(o.landed, false)
	for i := next; i >= 0 && i < min(next+turn, len(o.commits)-turn); i++ {
		if !o.commit(i) {
			return
		}
	}
}

func (o *oldRelease) tryAll() {
	for i, landed := range o.landed {
		if !landed {
			o.commit(i)
		}
	}
}

// tap gives the old release a turn around each step, but not inside a transaction: the emulator runs
// only one at a time. It tries all that is left at the worst moment, when rows have been copied and
// the old tables are about to go.
func (o *oldRelease) tap(_ context.Context, call testkit.Call, send func() error) error {
	if step(call) == "" {
		return send()
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case call.Method != "UpdateDatabaseDdl":
		o.copied = true
	case o.copied:
		o.tryAll()
	default:
		o.takeTurn()
	}
	err := send()
	o.takeTurn()
	return err
}

func TestAConversionUnderTrafficLosesNoCommit(t *testing.T) {
	eachSite(t, releases, func(t *testing.T, s *site) {
		old, wire := newOldRelease(s), &testkit.Wire{}
		counted := func() (sum int) {
			for _, day := range usage(t, s.stack.Admin, s.application()) {
				sum += int(day.Assessments)
			}
			return sum
		}
		wire.Set(old.tap)
		s.convert(wire.Dial()...)
		old.tryAll()
		if slices.Index(old.landed, false) < turn {
			t.Fatalf("the old release's first turn should land, and something later be refused: %v", old.landed)
		}

		s.setClock(s.traffic[len(s.traffic)-1].At)
		wantCounted, wantExported := 0, len(s.exported)
		for _, e := range s.past {
			if e.Route == testkit.Assessments && e.Application == 0 {
				wantCounted++
			}
		}
		for i, e := range s.traffic {
			if t.Logf("%s landed: %t", e.Name, old.landed[i]); !old.landed[i] {
				e.Response = s.send(e).Want(201).Body
			}
			e.Status = 200
			if s.wantAnswer(e, s.send(e)); e.Route == testkit.Assessments {
				wantCounted, wantExported = wantCounted+1, wantExported+1
			}
		}
		exported := len(s.exportAll())
		if exported != wantExported || counted() != wantCounted {
			t.Errorf("exported %d events of %d, counted %d of %d", exported, wantExported, counted(), wantCounted)
		}

		// The first turn reported a new withdrawal and took an old report back. Later ones reported two old ones.
		for destination, want := range map[string]bool{
			"late-mule": true, flaggedWallet: false, trustedWallet: true, "shop": true,
		} {
			if s.flagged(destination) != want {
				t.Errorf("%s is flagged: %t, want %t", destination, !want, want)
			}
		}
	})
}

package store_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"fingertrackid.dev/ftid/internal/dev/local"
	"fingertrackid.dev/ftid/internal/service"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// farSide stands beyond the store's edge. It counts the read-only transactions that reach the
// emulator, and puts the emulator's clock ahead.
type farSide struct{ secondsAhead, readOnly atomic.Int64 }

func (f *farSide) HandleRPC(_ context.Context, event stats.RPCStats) {
	switch event := event.(type) {
	case *stats.OutPayload:
		if isSingleUse(event.Payload) {
			f.readOnly.Add(1)
		}
	case *stats.InPayload:
		if commit, ok := event.Payload.(*spannerpb.CommitResponse); ok && commit.CommitTimestamp != nil {
			commit.CommitTimestamp.Seconds += f.secondsAhead.Load()
		}
	}
}

func (*farSide) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (*farSide) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (*farSide) HandleConn(context.Context, stats.ConnStats)                       {}

func isSingleUse(request any) bool {
	read, ok := request.(*spannerpb.ReadRequest)
	return ok && read.GetTransaction().GetSingleUse().GetReadOnly().GetStrong()
}

// edgeRig is a database with one nonce in it, and a view of each side of the edge.
type edgeRig struct {
	farSide
	t        *testing.T
	database string
	wire     testkit.Wire
	asked    atomic.Int64 // the single-use reads that the store asked for
}

func newEdgeRig(t *testing.T, secondsAhead int64) *edgeRig {
	r := &edgeRig{t: t, database: testkit.Start(t, local.Options{}).Settings.Database}
	r.secondsAhead.Store(secondsAhead)
	r.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if isSingleUse(call.Request) {
			r.asked.Add(1)
		}
		return send()
	})
	testkit.Must(r.open().SpendNonce(t.Context(), nonce("known"), nil))(t)
	return r
}

func nonce(key string) store.Nonce {
	return store.Nonce{ApplicationID: "app", NonceKey: []byte(key), Attempt: key, ExpiresAt: time.Now().Add(time.Hour)}
}

func (r *edgeRig) open() *store.Store {
	dial := append(r.wire.Dial(), grpc.WithStatsHandler(&r.farSide))
	s := testkit.Must(store.Open(r.t.Context(), r.database, dial...))(r.t)
	r.t.Cleanup(s.Close)
	return s
}

func (r *edgeRig) want(when string, asked, readOnly int64) {
	r.t.Helper()
	if gotAsked, got := r.asked.Swap(0), r.readOnly.Swap(0); gotAsked != asked || got != readOnly {
		r.t.Errorf("%s: the store asked for %d single-use reads and the emulator got %d, want %d and %d",
			when, gotAsked, got, asked, readOnly)
	}
}

// readKnown is a read for Together.
func readKnown(ctx context.Context, from store.Reader) func() error {
	return func() error {
		got, err := from.Nonce(ctx, "app", []byte("known"))
		if err == nil && got.Attempt != "known" {
			return fmt.Errorf("read %+v", got)
		}
		return err
	}
}

func TestLoneReadsDoNotWaitForAnEmulatorWhoseClockIsAhead(t *testing.T) {
	r := newEdgeRig(t, -60) // behind, since other tests have used the emulator
	readThrice := func(when string, s *store.Store, readOnly int64) {
		for range 3 {
			if err := readKnown(t.Context(), s.Reader)(); err != nil {
				t.Fatal(err)
			}
		}
		r.want(when, 3, readOnly)
	}

	reader := r.open()
	readThrice("on time", reader, 2)
	reader.AgeClockReading(time.Minute)
	readThrice("still on time a minute later", reader, 2)
	r.secondsAhead.Store(60)
	readThrice("ahead from the start", r.open(), 0)
	reader.AgeClockReading(time.Minute)
	readThrice("pushed ahead by others while this process only read", reader, 0)
}

func TestUnlockedReadsAreAskedForAlikeWhateverTheClock(t *testing.T) {
	orders := map[string]func(locked, unlocked func() error) error{
		"locked first":   func(l, u func() error) error { return errors.Join(l(), u(), u()) },
		"unlocked first": func(l, u func() error) error { return errors.Join(u(), l(), u()) },
		"none locked":    func(_, u func() error) error { return store.Together(u, u) },
		"all at once":    func(l, u func() error) error { return store.Together(u, l, l, u) },
	}
	r := newEdgeRig(t, 0)
	s := r.open()
	for secondsAhead, readOnly := range map[int64]int64{-60: 2, 60: 0} {
		r.secondsAhead.Store(secondsAhead)
		for name, order := range orders {
			for _, begun := range []bool{false, true} {
				next := s.Later("test")
				early := map[bool]*store.Pending{true: next}[begun]
				testkit.Must(s.SpendNonce(t.Context(), nonce(rand.Text()[:16]), early))(t)
				testkit.Must(store.Continue(t.Context(), next, func(ctx context.Context, txn *store.Txn) (any, error) {
					return nil, order(readKnown(ctx, txn.Reader), readKnown(t.Context(), txn.Unlocked()))
				}))(t)
				r.want(fmt.Sprintf("%s, %d s ahead, begun %v", name, secondsAhead, begun), 2, readOnly)
			}
		}
	}
}

// Two clients fight for the emulator's one lock, and each one's reads queue with its writes.
func TestMovedReadsOutlastAborts(t *testing.T) {
	r := newEdgeRig(t, 60)
	var group errgroup.Group
	for _, s := range []*store.Store{r.open(), r.open()} {
		for range 20 {
			group.Go(readKnown(t.Context(), s.Reader))
			group.Go(func() error {
				return s.Update(t.Context(), "test", func(ctx context.Context, txn *store.Txn) error {
					unlocked := readKnown(ctx, txn.Unlocked())
					return store.Together(unlocked, readKnown(ctx, txn.Reader), unlocked)
				})
			})
		}
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if got := r.readOnly.Load(); got != 0 {
		t.Errorf("the emulator got %d single-use reads", got)
	}
}

func TestAMovedReadEndsWithItsCaller(t *testing.T) {
	r := newEdgeRig(t, 60)
	s := r.open()
	impatient, giveUp := context.WithCancel(t.Context())
	r.wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if isSingleUse(call.Request) {
			giveUp()
		}
		return send()
	})
	var behindTheGate error
	err := s.Update(t.Context(), "test", func(context.Context, *store.Txn) error {
		behindTheGate = readKnown(impatient, s.Reader)()
		return nil
	})
	if err != nil || !errors.Is(behindTheGate, store.ErrUnavailable) {
		t.Errorf("the transaction got %v, and the read %v", err, behindTheGate)
	}
}

// A first request gives up the transaction that it began, and leases rate tokens in another.
func TestABeginningThatArrivesLateDoesNotEndTheNextTransaction(t *testing.T) {
	wire := &testkit.Wire{}
	c := testkit.Start(t, local.Options{Seams: service.Seams{Dial: wire.Dial()}}).Caller()
	wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		if call.Method == "BeginTransaction" {
			time.Sleep(50 * time.Millisecond)
		}
		if read, ok := call.Request.(*spannerpb.ReadRequest); ok && read.GetTable() == "RateLimits" {
			defer time.Sleep(100 * time.Millisecond)
		}
		return send()
	})
	c.Assess(c.Event("LOGIN")).Created()
}

// An answer that needs no commit leaves the gate before its commit lands, and the emulator may abort that.
func TestAnAnsweredTransactionIsNotRunAgainBesideTheNext(t *testing.T) {
	wire := &testkit.Wire{}
	database := testkit.Start(t, local.Options{}).Settings.Database
	s := testkit.Must(store.Open(t.Context(), database, wire.Dial()...))(t)
	t.Cleanup(s.Close)
	nextHasRead := make(chan struct{})
	var aborted atomic.Bool
	wire.Set(func(_ context.Context, call testkit.Call, send func() error) error {
		commit, _ := call.Request.(*spannerpb.CommitRequest)
		if commit.GetRequestOptions().GetTransactionTag() != "first" || aborted.Swap(true) {
			return send()
		}
		_ = send()
		<-nextHasRead
		return status.Error(codes.Aborted, "another transaction has the lock")
	})
	read := func(ctx context.Context, txn *store.Txn) error {
		_, err := txn.Nonce(ctx, "app", []byte("first"))
		return err
	}
	first := s.Later("first")
	spent := store.Nonce{ApplicationID: "app", NonceKey: []byte("first"), ExpiresAt: time.Now()}
	testkit.Must(s.SpendNonce(t.Context(), spent, first))(t)
	final := func(ctx context.Context, txn *store.Txn) (<-chan struct{}, error) {
		txn.Final()
		return ctx.Done(), read(ctx, txn)
	}
	firstEnded := testkit.Must(store.Continue(t.Context(), first, final))(t)

	awaitFirst := sync.OnceFunc(func() { close(nextHasRead); <-firstEnded })
	err := s.Update(t.Context(), "next", func(ctx context.Context, txn *store.Txn) error {
		if err := read(ctx, txn); err != nil {
			return err
		}
		awaitFirst()
		return read(ctx, txn)
	})
	if err != nil {
		t.Fatal(err)
	}
}

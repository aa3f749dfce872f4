package store

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	// The longest that a read may be left to sleep: one on its own, and one beside a transaction.
	maxClockLead       = 50 * time.Millisecond
	maxBesideClockLead = 100 * time.Microsecond
	// clockReadingLasts is how long a commit tells the lead. Other processes add to it meanwhile.
	clockReadingLasts = 30 * time.Second
	// longestAbortPause is the most that a read waits before it asks for the emulator's lock again.
	longestAbortPause = 20 * time.Millisecond
)

// edge is the last thing that a call passes on its way to an emulator. The emulator's clock gains
// some microseconds on each transaction, for good, and a read-only transaction sleeps until real
// time has caught up: a second or more after 100,000 requests. A read-write transaction never
// sleeps. So while the clock leads, the edge moves a read into its caller's transaction, or else
// into a short one. The emulator has one lock for everything, so the read finds the same rows.
type edge struct{ clock atomic.Pointer[clockReading] }

// clockReading is how far the emulator's clock was ahead at a commit.
type clockReading struct {
	at   time.Time
	lead time.Duration
}

// openTxn is what the edge knows of a transaction. Its lock is held by a call that begins one,
// since on the emulator that ends the client's earlier transaction.
type openTxn struct {
	mu sync.Mutex
	id atomic.Pointer[[]byte]
	// answered says that the caller has gone on without the commit, and may have left the gate.
	answered atomic.Bool
}

type readerKey struct{}

// label tells the edge whose calls these are. Nothing else reads it.
func (r Reader) label(ctx context.Context) context.Context {
	return context.WithValue(ctx, readerKey{}, r)
}

func (e *edge) dial() []grpc.DialOption {
	return []grpc.DialOption{grpc.WithChainUnaryInterceptor(e.unary), grpc.WithChainStreamInterceptor(e.stream)}
}

func (e *edge) unary(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	r, _ := ctx.Value(readerKey{}).(Reader)
	if method == spannerpb.Spanner_BeginTransaction_FullMethodName && r.open != nil && r.open.answered.Load() {
		return status.Error(codes.Canceled, "a new beginning would end the next transaction")
	}
	err := invoke(ctx, method, request, reply, conn, options...)
	if commit, ok := reply.(*spannerpb.CommitResponse); ok {
		e.observe(commit)
	}
	if r.open != nil {
		if begun, ok := reply.(*spannerpb.Transaction); ok && err == nil {
			r.open.id.Store(&begun.Id)
		} else {
			r.open.id.Store(nil) // a commit or a rollback
		}
	}
	return err
}

func (e *edge) observe(commit *spannerpb.CommitResponse) {
	if at := commit.GetCommitTimestamp(); at != nil {
		e.clock.Store(&clockReading{at: time.Now(), lead: time.Until(at.AsTime())})
	}
}

// leads says that a read-only transaction may sleep for longer than the limit.
func (e *edge) leads(limit time.Duration) bool {
	last := e.clock.Load()
	return last == nil || last.lead >= limit || time.Since(last.at) > clockReadingLasts
}

func (e *edge) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	r, labelled := ctx.Value(readerKey{}).(Reader)
	beginning := r.rw != nil && r.open.id.Load() == nil
	beside := r.rw == nil && r.open != nil && e.leads(maxBesideClockLead)
	alone := labelled && r.open == nil && e.leads(maxClockLead)
	if !beginning && !beside && !alone {
		return open(ctx, desc, conn, method, options...)
	}
	return &heldRead{ctx: ctx, edge: e, reader: r, method: method,
		open: func(ctx context.Context, method string) (grpc.ClientStream, error) {
			return open(ctx, desc, conn, method, options...)
		}}, nil
}

// heldRead is a read that the edge makes to its end before the caller sees a row.
type heldRead struct {
	ctx    context.Context
	edge   *edge
	reader Reader
	method string
	open   func(ctx context.Context, method string) (grpc.ClientStream, error)

	parts []*spannerpb.PartialResultSet
	err   error
}

// readRequest is a read by key or a query.
type readRequest interface {
	proto.Message
	GetSession() string
}

func (h *heldRead) read(request readRequest) ([]*spannerpb.PartialResultSet, error) {
	txn := h.reader.open
	switch {
	case h.reader.rw != nil:
		txn.mu.Lock()
		defer txn.mu.Unlock()
		parts, err := exchange[spannerpb.PartialResultSet](h.ctx, h, h.method, request)
		if id := begunBy(parts); id != nil {
			txn.id.Store(&id)
		}
		return parts, err
	case !movable(request):
		return exchange[spannerpb.PartialResultSet](h.ctx, h, h.method, request)
	case txn == nil:
		leave, err := h.reader.store.enter(h.ctx)
		if err != nil {
			return nil, err
		}
		return h.readBriefly(request, leave)
	}
	txn.mu.Lock()
	id := txn.id.Load()
	if id == nil { // the caller has its turn at the gate, but has not begun
		return h.readBriefly(request, sync.OnceFunc(txn.mu.Unlock))
	}
	txn.mu.Unlock()
	within := &spannerpb.TransactionSelector{Selector: &spannerpb.TransactionSelector_Id{Id: *id}}
	return exchange[spannerpb.PartialResultSet](h.ctx, h, h.method, addressed(request, within))
}

// readBriefly reads in a transaction of its own, whose commit reads the clock again.
func (h *heldRead) readBriefly(request readRequest, leave func()) ([]*spannerpb.PartialResultSet, error) {
	readWrite := &spannerpb.TransactionOptions_ReadWrite_{ReadWrite: &spannerpb.TransactionOptions_ReadWrite{}}
	begin := &spannerpb.TransactionSelector_Begin{Begin: &spannerpb.TransactionOptions{Mode: readWrite}}
	moved := addressed(request, &spannerpb.TransactionSelector{Selector: begin})
	run, detached := newRunning(h.ctx, leave)
	attempt := func() (any, error) {
		parts, err := exchange[spannerpb.PartialResultSet](detached, h, h.method, moved)
		if err != nil {
			return nil, err
		}
		commits, err := exchange[spannerpb.CommitResponse](detached, h, spannerpb.Spanner_Commit_FullMethodName,
			&spannerpb.CommitRequest{
				Session:        request.GetSession(),
				Transaction:    &spannerpb.CommitRequest_TransactionId{TransactionId: begunBy(parts)},
				PrecommitToken: parts[len(parts)-1].GetPrecommitToken(),
			})
		if err == nil {
			h.edge.observe(commits[0])
		}
		return parts, err
	}
	go func() {
		got := recovering(attempt)
		for ; status.Code(got.err) == codes.Aborted && h.ctx.Err() == nil; got = recovering(attempt) {
			time.Sleep(rand.N(longestAbortPause))
		}
		run.end(got, nil)
	}()
	got := run.await(h.ctx)
	parts, _ := got.result.([]*spannerpb.PartialResultSet)
	return parts, got.err
}

// movable is false where a read-write transaction would change whether Spanner takes the request.
func movable(request readRequest) bool {
	if query, ok := request.(*spannerpb.ExecuteSqlRequest); ok {
		return !strings.Contains(strings.ToUpper(query.GetSql()), "INFORMATION_SCHEMA")
	}
	return request.(*spannerpb.ReadRequest).GetLockHint() == spannerpb.ReadRequest_LOCK_HINT_UNSPECIFIED
}

// addressed is a copy of the request for another transaction.
func addressed(request readRequest, to *spannerpb.TransactionSelector) proto.Message {
	moved := proto.Clone(request)
	switch moved := moved.(type) {
	case *spannerpb.ReadRequest:
		moved.Transaction = to
	case *spannerpb.ExecuteSqlRequest:
		moved.Transaction = to
	}
	return moved
}

func begunBy(parts []*spannerpb.PartialResultSet) []byte {
	if len(parts) == 0 {
		return nil
	}
	return parts[0].GetMetadata().GetTransaction().GetId()
}

// exchange makes one call past the interceptors, and gathers its replies.
func exchange[R any](ctx context.Context, h *heldRead, method string, request proto.Message) ([]*R, error) {
	stream, err := h.open(ctx, method)
	if err != nil {
		return nil, err
	}
	_, _ = stream.SendMsg(request), stream.CloseSend() // if these fail, so does RecvMsg
	var replies []*R
	for {
		reply := new(R)
		if err := stream.RecvMsg(reply); errors.Is(err, io.EOF) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
}

func (h *heldRead) SendMsg(request any) error {
	if h.parts, h.err = h.read(request.(readRequest)); h.err != nil && h.ctx.Err() != nil {
		h.err = status.FromContextError(h.ctx.Err()).Err()
	}
	return nil
}

func (h *heldRead) RecvMsg(reply any) error {
	if h.err != nil {
		return h.err
	}
	if len(h.parts) == 0 {
		return io.EOF
	}
	proto.Merge(reply.(proto.Message), h.parts[0])
	h.parts = h.parts[1:]
	return nil
}

func (h *heldRead) Context() context.Context   { return h.ctx }
func (*heldRead) CloseSend() error             { return nil }
func (*heldRead) Header() (metadata.MD, error) { return nil, nil }
func (*heldRead) Trailer() metadata.MD         { return nil }

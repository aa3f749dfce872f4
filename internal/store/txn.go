package store

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"cloud.google.com/go/spanner"
)

// unwindGrace is how long a transaction may outlive its caller. A call cut off in mid-air leaves
// locks that nobody can release, so the call under way gets time to come back and be rolled back.
const unwindGrace = 250 * time.Millisecond

var errAbandoned = errors.New("the transaction was given no work")

// Txn is a read-write transaction. Its writes land together when the function given to Transact
// returns no error; its reads do not see them.
type Txn struct {
	Reader
	writes []*spanner.Mutation
	final  bool
}

// Final says that the work writes nothing, and that its result rests only on values that never
// change. Such a result needs no commit to prove it, so the caller gets it a round trip sooner.
func (t *Txn) Final() { t.final = true }

func (t *Txn) write(m ...*spanner.Mutation) { t.writes = append(t.writes, m...) }

// Transact runs work in one read-write transaction and returns no later than ctx ends. The tag
// names the transaction in Spanner's statistics.
//
// Work may run several times, even after its own commit has landed. When it refuses with an error
// of its own, the transaction is committed empty before that error is believed: only a commit
// proves that the reads behind the refusal were consistent.
func Transact[T any](
	ctx context.Context, s *Store, tag string, work func(context.Context, *Txn) (T, error),
) (T, error) {
	return Continue(ctx, s.Later(tag), work)
}

// Update is Transact for work that has no result.
func (s *Store) Update(ctx context.Context, tag string, work func(context.Context, *Txn) error) error {
	_, err := Transact(ctx, s, tag, func(ctx context.Context, txn *Txn) (struct{}, error) {
		return struct{}{}, work(ctx, txn)
	})
	return err
}

// Pending is a transaction whose work is not known yet. SpendNonce can begin it ahead of time,
// which takes no lock. It must end in Continue or Release, and is for one goroutine.
type Pending struct {
	store *Store
	tag   string
	begun *running
}

// Later makes a Pending that has not begun.
func (s *Store) Later(tag string) *Pending { return &Pending{store: s, tag: tag} }

// Release undoes the beginning, and must come before any wait for another transaction of this
// process. Continue then begins anew. It may be called at any time, and more than once.
func (p *Pending) Release() {
	if p != nil && p.begun != nil {
		close(p.begun.work)
		time.AfterFunc(unwindGrace, p.begun.finish)
		p.begun = nil
	}
}

// Continue is Transact in a pending transaction.
func Continue[T any](ctx context.Context, p *Pending, work func(context.Context, *Txn) (T, error)) (T, error) {
	run := p.begun
	if p.begun = nil; run == nil {
		leave, err := p.store.enter(ctx)
		if err != nil {
			return *new(T), err
		}
		run = p.start(ctx, spanner.InlinedBeginTransaction, leave)
	}
	run.work <- func(ctx context.Context, txn *Txn) (any, error) { return work(ctx, txn) }
	got := run.await(ctx)
	result, _ := got.result.(T)
	return result, got.err
}

// running is a transaction that runs beside its caller, because the client's rollback ignores
// deadlines.
type running struct {
	work          chan func(context.Context, *Txn) (any, error)
	early, done   chan answer
	cancel, leave func()
}

type answer struct {
	result any
	err    error
}

func newRunning(ctx context.Context, leave func()) (*running, context.Context) {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	return &running{
		work:  make(chan func(context.Context, *Txn) (any, error), 1),
		early: make(chan answer, 1), done: make(chan answer, 1), cancel: cancel, leave: leave,
	}, detached
}

func (p *Pending) start(ctx context.Context, begin spanner.BeginTransactionOption, leave func()) *running {
	s := p.store
	run, detached := newRunning(ctx, leave)
	options := spanner.TransactionOptions{
		TransactionTag: p.tag, BeginTransactionOption: begin, CommitPriority: s.priority,
	}
	awaitWork := sync.OnceValue(func() func(context.Context, *Txn) (any, error) { return <-run.work })
	go func() {
		var last answer
		beside := Reader{store: s, priority: s.priority, open: &openTxn{}}
		attempt := func(_ context.Context, rw *spanner.ReadWriteTransaction) error {
			defer beside.open.id.Store(nil) // the next attempt is another transaction
			work, txn := awaitWork(), &Txn{Reader: beside}
			txn.rw = rw
			if work == nil {
				leave() // not sooner: on the emulator, a beginning that arrives late ends the next transaction
				return errAbandoned
			}
			if beside.open.answered.Load() {
				return errAbandoned
			}
			last = recovering(func() (any, error) { return work(detached, txn) })
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case fromSpanner(last.err):
				return last.err
			case last.err != nil:
				return nil
			case txn.final:
				beside.open.answered.Store(true)
				run.early <- last
			}
			return rw.BufferWrite(txn.writes)
		}
		_, err := s.client.ReadWriteTransactionWithOptions(beside.label(detached), attempt, options)
		if beside.open.answered.Load() {
			err = nil // the answer needed no commit
		}
		run.end(last, err)
	}()
	return run
}

// end hands over the work's answer, unless its commit failed.
func (run *running) end(last answer, err error) {
	if err != nil {
		last = answer{err: classify(spanner.ToSpannerError(err))}
	}
	run.finish()
	run.done <- last
}

func (run *running) finish() { run.cancel(); run.leave() }

func (run *running) await(ctx context.Context) answer {
	select {
	case got := <-run.done:
		return got
	case got := <-run.early:
		time.AfterFunc(emptyCommitLead, run.leave)
		time.AfterFunc(unwindGrace, run.finish)
		return got
	case <-ctx.Done():
		time.AfterFunc(unwindGrace, run.finish)
	}
	select {
	case got := <-run.done: // a confirmed commit counts, however late
		return got
	default:
		return answer{err: fmt.Errorf("%w: outcome unknown: %w", ErrUnavailable, context.Cause(ctx))}
	}
}

// recovering turns a panic into an error: off the handler's goroutine it would end the process.
func recovering(work func() (any, error)) (got answer) {
	defer func() {
		if p := recover(); p != nil {
			got.err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	got.result, got.err = work()
	return got
}

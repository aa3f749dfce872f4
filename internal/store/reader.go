package store

import (
	"context"
	"sync"
	"time"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc/codes"
)

// Reader has the typed reads. A Store's makes each read on its own, a Txn's reads under locks, and
// a Snapshot's reads one instant.
type Reader struct {
	store    *Store
	priority spannerpb.RequestOptions_Priority
	// At most one of these is set.
	rw      *spanner.ReadWriteTransaction
	instant *instant
	// open is the transaction that the reads are in or beside.
	open *openTxn
}

const lowPriority = spannerpb.RequestOptions_PRIORITY_LOW

// spannerReader is what Google's read-only and read-write transactions have in common.
type spannerReader interface {
	ReadWithOptions(context.Context, string, spanner.KeySet, []string, *spanner.ReadOptions) *spanner.RowIterator
	QueryWithOptions(context.Context, spanner.Statement, spanner.QueryOptions) *spanner.RowIterator
}

// instant is a snapshot's timestamp, which its first read chooses.
type instant struct {
	mu sync.Mutex
	at time.Time
}

// Snapshot reads the database as it is at the first read, at low priority and with no lock. It is
// good for as long as Spanner keeps old versions, an hour at least, and needs no closing.
func (s *Store) Snapshot() Reader {
	return Reader{store: s, priority: lowPriority, instant: &instant{}}
}

// scan runs one read in the way that the reader stands for.
func scan[T any](ctx context.Context, r Reader, read func(context.Context, spannerReader) (T, error)) (T, error) {
	var result T
	var err error
	switch {
	case r.rw != nil:
		result, err = read(r.label(ctx), r.rw)
	case r.instant != nil:
		err = r.instant.read(r.store.client, func(via spannerReader) (err error) {
			result, err = read(ctx, via)
			return err
		})
	default:
		result, err = read(r.label(ctx), r.store.client.Single())
	}
	return result, classify(err)
}

// read uses a transaction for each read. One that stayed open would, on the emulator, end the
// client's other transactions.
func (i *instant) read(client *spanner.Client, read func(spannerReader) error) error {
	i.mu.Lock()
	if at := i.at; !at.IsZero() {
		i.mu.Unlock()
		return read(client.Single().WithTimestampBound(spanner.ReadTimestamp(at)))
	}
	defer i.mu.Unlock()
	first := client.Single()
	err := read(first)
	if err == nil {
		i.at, err = first.Timestamp()
	}
	return err
}

// Unlocked reads beside a transaction what many subjects share, so that nobody queues on it. Each
// read is strong and takes no lock. The reader is good until the transaction's work returns.
func (t *Txn) Unlocked() Reader { return Reader{store: t.store, priority: t.priority, open: t.open} }

// Together runs reads at once, so that they cost one round trip. An abort outranks the errors
// that it causes in the other reads, since only an abort is retried.
func Together(reads ...func() error) error {
	errs := make([]error, len(reads))
	var group sync.WaitGroup
	for i, read := range reads {
		if i < len(reads)-1 {
			group.Go(func() { errs[i] = read() })
		} else {
			errs[i] = read() // the caller would only wait
		}
	}
	group.Wait()
	var worst error
	for _, err := range errs {
		if worst == nil || spanner.ErrCode(err) == codes.Aborted {
			worst = err
		}
	}
	return worst
}

// readInto is a read for Together.
func readInto[R row](
	ctx context.Context, from Reader, rows *[]R, keys spanner.KeySet, options spanner.ReadOptions,
) func() error {
	return func() (err error) {
		*rows, err = readRows[R](ctx, from, keys, options)
		return err
	}
}

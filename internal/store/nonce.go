package store

import (
	"context"
	"errors"
	"time"

	"cloud.google.com/go/spanner"
	"google.golang.org/grpc/codes"
)

// Nonce is a spent request ID.
type Nonce struct {
	ApplicationID string
	NonceKey      []byte
	Attempt       string // tells a resent commit of our own from a replay
	ExpiresAt     time.Time
}

func (Nonce) table() string { return "Nonces" }

// lastInstant is where Spanner's timestamps stop.
var lastInstant = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// Nonce reads a spent request ID, or fails with ErrNotFound.
func (r Reader) Nonce(ctx context.Context, application string, key []byte) (Nonce, error) {
	return readRow[Nonce](ctx, r, spanner.Key{application, key}, exclusiveIn(r))
}

// SpendNonce commits a nonce, in one round trip when it is new, and reports whether another attempt
// had spent it already. Unless it is nil, next begins in that same round trip.
func (s *Store) SpendNonce(ctx context.Context, nonce Nonce, next *Pending) (replayed bool, err error) {
	if nonce.ExpiresAt.After(lastInstant) {
		nonce.ExpiresAt = lastInstant
	}
	if err = s.insertNonce(ctx, nonce, next); spanner.ErrCode(err) != codes.AlreadyExists {
		return false, err
	}
	next.Release()
	return Transact(ctx, s, "nonce", func(ctx context.Context, txn *Txn) (bool, error) {
		first, err := txn.Nonce(ctx, nonce.ApplicationID, nonce.NonceKey)
		if errors.Is(err, ErrNotFound) { // its deletion policy took it just now
			txn.insert(nonce)
			return false, nil
		}
		if err != nil {
			return false, err
		}
		// This envelope may be dated later than the first, and must be spent when its time comes.
		if nonce.ExpiresAt.After(first.ExpiresAt) {
			first.ExpiresAt = nonce.ExpiresAt
			txn.put(first)
		}
		return first.Attempt != nonce.Attempt, nil
	})
}

// insertNonce commits beside its caller, like a transaction, and so returns no later than ctx ends.
func (s *Store) insertNonce(ctx context.Context, nonce Nonce, next *Pending) error {
	leave, err := s.enter(ctx)
	if err != nil {
		return err
	}
	if next != nil {
		next.begun, leave = next.start(ctx, spanner.ExplicitBeginTransaction, leave), func() {}
	}
	run, detached := newRunning(ctx, leave)
	go func() {
		insert := []*spanner.Mutation{mustMutate(spanner.InsertStruct(nonce.table(), nonce))}
		_, err := s.client.Apply(detached, insert, spanner.ApplyAtLeastOnce(), spanner.TransactionTag("nonce"))
		run.end(answer{}, err)
	}()
	return run.await(ctx).err
}

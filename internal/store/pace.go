package store

import (
	"context"
	"time"
)

const (
	// PacedBatch is the most rows that one commit of an erasure changes. A request that
	// needs one of its locks, or the emulator's only lock, waits for no more than this.
	PacedBatch = 50
	// keyPage is the most keys that such work finds at once, and so holds in memory.
	keyPage = 2000
	// restFactor is how many times longer than a batch took such work rests after it.
	restFactor = 2
	// longestRest keeps one stalled batch from stalling the rest.
	longestRest = time.Second
)

// Paced runs one batch of long work and then rests, so that the work holds locks for at most a
// third of the time, and slows down when the database does.
func Paced(ctx context.Context, batch func() error) error {
	began := time.Now()
	if err := batch(); err != nil {
		return err
	}
	select {
	case <-time.After(min(restFactor*time.Since(began), longestRest)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

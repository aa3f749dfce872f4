package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// emptyCommitLead is the head start that an empty commit gets on the next transaction, when nobody
// waits for its reply.
const emptyCommitLead = 3 * time.Millisecond

// quirks works around two ways in which the emulator is not Spanner. It is nil on real Spanner.
type quirks struct {
	// The emulator fails the concurrent transactions of one client, so they queue at the gate.
	// Background work queues at the back first, so a request never waits for more than one of those.
	gate, back chan struct{}
	// Its clock runs ahead, and makes reads sleep.
	edge edge
}

func newQuirks() *quirks {
	return &quirks{gate: make(chan struct{}, 1), back: make(chan struct{}, 1)}
}

// enter waits for a transaction's turn. Leave may be called more than once.
func (s *Store) enter(ctx context.Context) (leave func(), err error) {
	var queues []chan struct{}
	switch q := s.emulator; {
	case q == nil:
	case s.priority == lowPriority:
		queues = append(queues, q.back, q.gate)
	default:
		queues = append(queues, q.gate)
	}
	held := 0
	leave = sync.OnceFunc(func() {
		for _, queue := range queues[:held] {
			<-queue
		}
	})
	for held < len(queues) && ctx.Err() == nil {
		select {
		case queues[held] <- struct{}{}:
			held++
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		leave()
		return nil, fmt.Errorf("%w: waiting to write: %w", ErrUnavailable, context.Cause(ctx))
	}
	return leave, nil
}

// Package ratelimit limits each client on each route, across instances.
//
// A bucket in Spanner fills at the client's rate and holds one second's worth. Instances lease
// tokens from it in blocks, ahead of need, so requests neither write its row nor wait for it.
package ratelimit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"fingertrackid.dev/ftid/internal/store"
)

const (
	maxHoldings  = 30_000
	leaseTimeout = 2 * time.Second
	// A block starts small, so that many quiet instances cannot drain the bucket between them, and
	// doubles while leases come faster than busyInterval, up to a tenth of the rate.
	firstBlock   = 8
	busyInterval = 250 * time.Millisecond
)

// ErrLimited means that the client has used up its rate on this route.
var ErrLimited = errors.New("over the rate limit")

// Key names a bucket.
type Key struct {
	ApplicationID string
	ClientID      string
	Route         string
}

// Limiter holds this instance's leased tokens.
type Limiter struct {
	store    *store.Store
	now      func() time.Time
	holdings *otter.Cache[Key, *holding]
}

type holding struct {
	mu       sync.Mutex
	rate     int64
	tokens   int64
	block    int64
	leasedAt time.Time
	dryUntil time.Time // before this the bucket cannot have a block, so it is not asked
	pending  *lease
}

type lease struct {
	done chan struct{}
	err  error
}

// New makes a Limiter that holds no tokens.
func New(s *store.Store, now func() time.Time) *Limiter {
	holdings := otter.Must(&otter.Options[Key, *holding]{MaximumSize: maxHoldings})
	return &Limiter{store: s, now: now, holdings: holdings}
}

// TryTake uses one token if this instance holds one, and never waits. False is not a refusal: Take
// decides that. The rate is in requests a second.
func (l *Limiter) TryTake(key Key, rate int64) bool {
	h := l.lock(key, rate)
	defer h.mu.Unlock()
	if h.tokens == 0 {
		return false
	}
	// A block of one is not leased ahead: that would be a burst above the rate, and no saving.
	if h.tokens--; largestBlock(rate) > 1 && h.tokens <= h.block/2 {
		l.startLease(h, key)
	}
	return true
}

// Take uses one token, waiting for a lease if it must, or fails with ErrLimited.
func (l *Limiter) Take(ctx context.Context, key Key, rate int64) error {
	// The first lease that it waits for may have begun long before, and be about to time out.
	for first := true; !l.TryTake(key, rate); first = false {
		h := l.lock(key, rate)
		if h.tokens > 0 {
			h.mu.Unlock()
			continue
		}
		own := l.startLease(h, key)
		pending := h.pending
		h.mu.Unlock()
		if pending == nil {
			return ErrLimited
		}
		select {
		case <-pending.done:
			if pending.err != nil && (own || !first) {
				return fmt.Errorf("leasing rate tokens: %w", pending.err)
			}
		case <-ctx.Done():
			return fmt.Errorf("leasing rate tokens: %w", context.Cause(ctx))
		}
	}
	return nil
}

// lock returns a key's holding, locked and brought to the client's present rate.
func (l *Limiter) lock(key Key, rate int64) *holding {
	h, ok := l.holdings.GetIfPresent(key)
	if !ok {
		h, _ = l.holdings.SetIfAbsent(key, &holding{})
	}
	h.mu.Lock()
	if h.rate != rate {
		h.rate, h.tokens, h.dryUntil = rate, min(h.tokens, largestBlock(rate)), time.Time{}
	}
	return h
}

func largestBlock(rate int64) int64 { return (rate + 9) / 10 }

// startLease asks the bucket for a block, unless a lease is under way or the bucket is dry.
func (l *Limiter) startLease(h *holding, key Key) (started bool) {
	now := l.now()
	if h.pending != nil || now.Before(h.dryUntil) {
		return false
	}
	if now.Sub(h.leasedAt) < busyInterval {
		h.block *= 2
	} else {
		h.block /= 2
	}
	h.block = min(max(h.block, firstBlock), largestBlock(h.rate))
	h.leasedAt, h.pending = now, &lease{done: make(chan struct{})}
	go l.refill(h, key, h.rate, h.block)
	return true
}

func (l *Limiter) refill(h *holding, key Key, rate, block int64) {
	ctx, cancel := context.WithTimeout(context.Background(), leaseTimeout)
	defer cancel()
	granted, err := l.draw(ctx, key, rate, block)
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		h.tokens += granted.tokens
		h.dryUntil = granted.dryUntil
	}
	h.pending.err = err
	close(h.pending.done)
	h.pending = nil
}

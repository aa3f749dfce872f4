// Package cache holds what requests read often, and loads it so that no caller can cut a load short.
//
// Otter coalesces the loads, refreshes the values and expires them. This package adds two rules: a
// load outlives the request that began it, and only a load that a request needed counts as an outage.
package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/maypok86/otter/v2"
)

// LoadTimeout bounds a load. It is longer than a request waits, so that a slow load still serves
// the next attempt, and only a dependency's own slowness ends it.
const LoadTimeout = 2 * time.Second

// errLoadAgain ends a load whose result says nothing about the dependency as it is now.
var errLoadAgain = errors.New("the load must be repeated")

// Options configures a Cache.
type Options[V any] struct {
	Size int
	// MaxAge counts from the start of the load.
	MaxAge time.Duration
	// RefreshAfter is the age at which a value that is in use is reloaded in the background.
	RefreshAfter time.Duration
	Now          func() time.Time
	Load         func(ctx context.Context, key string) (V, error)
	// Remember picks the errors that replace the value for a second. It may be nil.
	Remember func(error) bool
	// Failed is told the error of a load that a request had to wait for. It never hears of a
	// background refresh. It may be nil.
	Failed func(error)
}

// Cache is a bounded read-through cache with one load at a time for each key.
type Cache[V any] struct {
	entries *otter.Cache[string, entry[V]]
	loader  *loader[V]
}

// New makes an empty cache.
func New[V any](options Options[V]) *Cache[V] {
	clock := clock{now: options.Now, epoch: options.Now()}
	return &Cache[V]{
		loader: &loader[V]{Options: options, clock: clock},
		entries: otter.Must(&otter.Options[string, entry[V]]{
			MaximumSize: options.Size,
			ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[string, entry[V]]) time.Duration {
				return max(time.Duration(e.Value.expires-e.SnapshotAtNano), 1)
			}),
			RefreshCalculator: spacedRefresh[V]{otter.RefreshWriting[string, entry[V]](options.RefreshAfter)},
			Clock:             clock,
			Logger:            &otter.NoopLogger{},
		}),
	}
}

// hitsOnly has ended. Given such a context, otter serves and refreshes what it has, but loads nothing.
var hitsOnly = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// Get returns a key's value, waiting for its load no longer than ctx lasts.
func (c *Cache[V]) Get(ctx context.Context, key string) (V, error) {
	if e, err := c.entries.Get(hitsOnly, key, c.loader); err == nil {
		return e.value, e.err
	}
	// Otter loads in the caller's goroutine, which could not leave at its deadline.
	loaded := make(chan entry[V], 1)
	go func() {
		e, err := c.entries.Get(context.Background(), key, c.loader)
		for errors.Is(err, errLoadAgain) && ctx.Err() == nil {
			e, err = c.entries.Get(context.Background(), key, c.loader)
		}
		if errors.Is(err, errLoadAgain) {
			err = context.Cause(ctx)
		}
		if err != nil {
			e = entry[V]{err: err}
		}
		loaded <- e
	}()
	select {
	case e := <-loaded:
		return e.value, e.err
	case <-ctx.Done():
		var zero V
		return zero, fmt.Errorf("waiting for a load: %w", context.Cause(ctx))
	}
}

// clock gives otter the injected time. It counts from its epoch, and so stays monotonic.
type clock struct {
	now   func() time.Time
	epoch time.Time
}

// NowNano implements otter.Clock.
func (c clock) NowNano() int64 { return c.epoch.UnixNano() + int64(c.now().Sub(c.epoch)) }

// Tick implements otter.Clock. There are no ticks, so a cache has no goroutine to stop.
func (clock) Tick(time.Duration) <-chan time.Time { return nil }

package cache

import (
	"context"
	"fmt"
	"time"

	"github.com/maypok86/otter/v2"
)

// retryAfter spaces the loads of a key that is failing.
const retryAfter = time.Second

// entry is a value, or an error that is remembered in its place.
type entry[V any] struct {
	value   V
	err     error
	expires int64 // on the cache's clock
}

// loader implements otter.Loader.
type loader[V any] struct {
	Options[V]
	clock clock
}

// Load runs for a request that found nothing.
func (l *loader[V]) Load(_ context.Context, key string) (entry[V], error) {
	e, err := l.fetch(key)
	if err != nil && l.Failed != nil {
		l.Failed(err)
	}
	return e, err
}

// Reload runs in the background. If the old value expires meanwhile, requests wait for this load,
// and make one of their own should it fail.
func (l *loader[V]) Reload(_ context.Context, key string, _ entry[V]) (entry[V], error) {
	e, err := l.fetch(key)
	if err != nil || e.expires <= l.clock.NowNano() {
		return e, errLoadAgain
	}
	return e, nil
}

func (l *loader[V]) fetch(key string) (e entry[V], err error) {
	started := l.clock.NowNano()
	defer func() {
		if p := recover(); p != nil { // No request's handler is above this goroutine to recover it.
			err = fmt.Errorf("panic in a load: %v", p)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), LoadTimeout)
	defer cancel()
	value, err := l.Options.Load(ctx, key)
	if err != nil && l.Remember != nil && l.Remember(err) {
		return entry[V]{value: value, err: err, expires: started + int64(retryAfter)}, nil
	}
	return entry[V]{value: value, expires: started + int64(l.MaxAge)}, err
}

// spacedRefresh keeps every request from starting another refresh after one has failed.
type spacedRefresh[V any] struct {
	otter.RefreshCalculator[string, entry[V]]
}

// RefreshAfterReloadFailure implements otter.RefreshCalculator.
func (spacedRefresh[V]) RefreshAfterReloadFailure(otter.Entry[string, entry[V]], error) time.Duration {
	return retryAfter
}

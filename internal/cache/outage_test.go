package cache

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var errDown = errors.New("down")

// rig is a cache whose loads end as the test says, on a clock that can jump.
type rig struct {
	*Cache[int]
	results  chan int // 0 fails
	jumped   atomic.Int64
	failures atomic.Int64
}

func newRig() *rig {
	r := &rig{results: make(chan int)}
	r.Cache = New(Options[int]{
		Size: 10, MaxAge: 20 * time.Second, RefreshAfter: 10 * time.Second,
		Now:    func() time.Time { return time.Now().Add(time.Duration(r.jumped.Load())) },
		Failed: func(error) { r.failures.Add(1) },
		Load: func(ctx context.Context, _ string) (int, error) {
			select {
			case n := <-r.results:
				if n != 0 {
					return n, nil
				}
			case <-ctx.Done():
			}
			return 0, errDown
		},
	})
	return r
}

// ask starts a request that waits 750 ms. Its answer is 0 for an error.
func (r *rig) ask() <-chan int {
	answer := make(chan int, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), 750*time.Millisecond)
		defer cancel()
		n, _ := r.Get(ctx, "key")
		answer <- n
	}()
	synctest.Wait()
	return answer
}

func (r *rig) finish(results ...int) {
	for _, n := range results {
		r.results <- n
		synctest.Wait()
	}
}

// refreshing leaves the value 1 in the cache, and its refresh under way.
func (r *rig) refreshing() {
	r.ask()
	r.finish(1)
	time.Sleep(19900 * time.Millisecond)
	r.ask()
}

func TestOnlyALoadThatARequestNeededIsAnOutage(t *testing.T) {
	for name, test := range map[string]struct {
		before   func(*rig)
		results  []int
		answer   int
		failures int64
	}{
		"its own load fails": {func(*rig) {}, []int{0}, 0, 1},
		"its own load hangs": {func(*rig) {}, nil, 0, 1},
		"a refresh fails":    {(*rig).refreshing, []int{0}, 1, 0},
		"it joins a refresh that fails, and its own load succeeds": {
			func(r *rig) { r.refreshing(); r.jumped.Add(int64(3 * time.Second)) }, []int{0, 2}, 2, 0},
		"it joins a refresh, and the outage is real": {
			func(r *rig) { r.refreshing(); time.Sleep(time.Second) }, []int{0, 0}, 0, 1},
		"it joins a refresh whose value has grown too old": {
			func(r *rig) { r.refreshing(); r.jumped.Add(int64(time.Minute)) }, []int{2, 3}, 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig()
				test.before(r)
				answer := r.ask()
				r.finish(test.results...)
				time.Sleep(2 * LoadTimeout)
				if got := <-answer; got != test.answer || r.failures.Load() != test.failures {
					t.Errorf("got %d, and %d failures were reported", got, r.failures.Load())
				}
			})
		})
	}
}

func TestAgeCountsFromTheStartOfTheLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig()
		r.ask()
		time.Sleep(1500 * time.Millisecond)
		r.finish(1)
		time.Sleep(18500 * time.Millisecond)
		answer := r.ask()
		if r.finish(2); <-answer != 2 {
			t.Error("a value was served 20 s after its load began")
		}
	})
}

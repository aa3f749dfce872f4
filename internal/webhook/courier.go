package webhook

import (
	"context"
	"sync"
	"time"

	"fingertrackid.dev/ftid/internal/store"
)

const (
	// maxInFlight bounds one worker's requests to one endpoint.
	maxInFlight = 32
	// maxShared bounds its requests to all of them. Past it, an endpoint still gets one at a time, so
	// that those that hang cannot shut the others out.
	maxShared = 2048
	// gatherFor is how long an answer waits for others to share its commit.
	gatherFor = 25 * time.Millisecond
)

// courier sends one endpoint's messages. It has a goroutine only while it has work.
type courier struct {
	*Worker
	application string
	id          string
	woken       chan struct{}

	busy     sync.Mutex // held by the goroutine, which owns the rest
	queue    cursor
	sending  int
	results  chan result
	finished []result // answered, but not yet recorded
}

// claim is a delivery under this worker's lease, ready to send.
type claim struct {
	store.Delivery
	message message
	url     string
	signers []signer
}

// result is what became of a claim.
type result struct {
	store.Delivery
	answer answer
	// cut is set if the worker's own stop ended the attempt, which says nothing of the endpoint.
	cut bool
}

func (w *Worker) courier(application, id string) *courier {
	if w.couriers[id] == nil {
		w.couriers[id] = &courier{
			Worker: w, application: application, id: id,
			woken: make(chan struct{}, 1), results: make(chan result, maxInFlight),
		}
	}
	return w.couriers[id]
}

// wake makes the courier read its queue. The loop catches a call that comes as run is returning.
func (co *courier) wake(ctx context.Context) {
	select {
	case co.woken <- struct{}{}:
	default:
		return
	}
	co.tasks.Go(func() {
		for len(co.woken) > 0 && co.busy.TryLock() {
			co.run(ctx)
			co.busy.Unlock()
		}
	})
}

// run goes on until nothing is due or under way. After an error it waits to be woken again.
func (co *courier) run(ctx context.Context) {
	attempts, endAttempts := outlasting(ctx, stopGrace)
	defer endAttempts()
	steps, endSteps := outlasting(ctx, 2*stopGrace)
	defer endSteps()
	for {
		select {
		case <-co.woken:
		default:
		}
		room := min(maxInFlight-co.sending, max(maxShared-int(co.inFlight.Load()), 1-co.sending))
		if ctx.Err() != nil {
			room = 0
		}
		claims, more, err := co.step(steps, room)
		co.complain(ctx, "delivering webhooks", err, "webhook_id", co.id)
		for _, c := range claims {
			co.start(attempts, c)
		}
		switch {
		case more && len(claims) < room: // some were another worker's, or had expired
		case co.sending == 0:
			return
		default:
			co.gather()
		}
	}
}

// outlasting makes a context that ends a while after ctx does.
func outlasting(ctx context.Context, by time.Duration) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(by, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}

func (co *courier) start(ctx context.Context, c claim) {
	co.sending++
	co.inFlight.Add(1)
	go func() {
		got := co.sender.send(ctx, c.url, c.message, c.signers, co.now())
		co.inFlight.Add(-1)
		co.results <- result{Delivery: c.Delivery, answer: got, cut: got.Status == 0 && ctx.Err() != nil}
	}()
}

// gather waits until the courier is woken, or has answers to record.
func (co *courier) gather() {
	woken := co.woken
	var enough <-chan time.Time
	for co.sending > 0 {
		select {
		case r := <-co.results:
			co.sending, co.finished = co.sending-1, append(co.finished, r)
			if enough == nil {
				enough, woken = time.After(gatherFor), nil
			}
		case <-enough:
			return
		case <-woken:
			return
		}
	}
}

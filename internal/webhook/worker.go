// Package webhook delivers messages to tenants' endpoints, as Standard Webhooks describes.
//
// A message is one row in the outbox, committed with its cause. A worker turns it into a delivery
// for each endpoint. Every endpoint has a courier of its own, which claims deliveries under a lease,
// so several workers can run, and what a dead one held falls due again.
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/store"
)

const (
	// outboxEvery is how often an empty outbox is read again, while there is any endpoint.
	outboxEvery = 200 * time.Millisecond
	// roundEvery is how often the endpoints are listed, and each one's queue is read for retries.
	roundEvery = 2 * time.Second
	// stepTimeout bounds the reads and the commit of one step.
	stepTimeout = 10 * time.Second
	// stopGrace is how long the attempts under way may take once the worker is told to stop. Recording
	// them may take as long again.
	stopGrace = 2 * time.Second
)

// Options are a worker's parts.
type Options struct {
	Store   *store.Store
	Secrets *secrets.Manager
	Guard   Guard
	Log     *slog.Logger
	Now     func() time.Time
}

// Worker delivers the messages of every application. Run and RunOnce are for one goroutine.
type Worker struct {
	store   *store.Store
	keyring keyring
	sender  *sender
	log     *slog.Logger
	now     func() time.Time

	outbox   cursor
	couriers map[string]*courier // by the endpoint's ID
	inFlight atomic.Int64
	tasks    sync.WaitGroup
}

// New makes a worker, whose work on Spanner yields to requests.
func New(o Options) *Worker {
	return &Worker{
		store:    o.Store.Background(),
		keyring:  newKeyring(o.Secrets, o.Now),
		sender:   newSender(o.Guard),
		log:      o.Log,
		now:      func() time.Time { return o.Now().UTC().Truncate(time.Microsecond) },
		couriers: map[string]*courier{},
	}
}

// Run works until ctx ends, and then settles the attempts under way.
func (w *Worker) Run(ctx context.Context) {
	defer w.wait()
	w.tasks.Go(func() { w.reportBacklog(ctx) })
	var lastRound time.Time
	for ctx.Err() == nil {
		if time.Since(lastRound) >= roundEvery {
			lastRound = time.Now()
			w.complain(ctx, "listing webhooks", w.round(ctx))
		}
		more, err := w.fanOut(ctx)
		w.complain(ctx, "reading the outbox", err)
		switch {
		case err != nil || len(w.couriers) == 0 && !more:
			sleep(ctx, roundEvery)
		case !more:
			sleep(ctx, outboxEvery)
		}
	}
}

// RunOnce makes every attempt that is due, and returns when they are settled.
func (w *Worker) RunOnce(ctx context.Context) (err error) {
	defer w.wait()
	for more := true; more && err == nil; {
		more, err = w.fanOut(ctx)
	}
	return errors.Join(err, w.round(ctx))
}

// round wakes the courier of every enabled endpoint, and starts the tests that operators have asked for.
func (w *Worker) round(ctx context.Context) error {
	reading, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	webhooks, err := w.store.AllWebhooks(reading)
	if err != nil {
		return err
	}
	couriers := make(map[string]*courier, len(webhooks))
	for _, hook := range webhooks {
		couriers[hook.WebhookID] = w.courier(hook.ApplicationID, hook.WebhookID)
		if hook.Enabled {
			couriers[hook.WebhookID].wake(ctx)
		}
		if hook.Test.Waiting {
			w.tasks.Go(func() { w.complain(ctx, "testing a webhook", w.test(ctx, hook), "webhook_id", hook.WebhookID) })
		}
	}
	w.couriers = couriers
	return nil
}

func (w *Worker) wait() {
	w.tasks.Wait()
	w.sender.transport.CloseIdleConnections()
}

// complain logs the error of work that will be tried again, unless the worker is stopping.
func (w *Worker) complain(ctx context.Context, doing string, err error, attributes ...any) {
	if err != nil && ctx.Err() == nil {
		w.log.Error(doing, append(attributes, "cause", err.Error())...)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

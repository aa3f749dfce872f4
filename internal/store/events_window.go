package store

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"
)

const (
	// windowRefs is the most index entries that one read returns, unless they all have one time.
	windowRefs = 2048
	// A window begins at firstWidth, and takes all that is left once it has grown past lastWidth.
	firstWidth = time.Minute
	lastWidth  = 100 * 24 * time.Hour
	growth     = 8
)

// Every event's time lies between these, and the distance between them fits a Duration.
var (
	firstTime = time.Unix(0, 0).UTC()
	lastTime  = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

// window moves through an index by stretches of time, which widen where events are few and narrow
// where they are many. One read thus merges all of an index's shards or lists, and can go against
// the index's order, which a read with only a limit could not.
type window struct {
	EventQuery
	// start is where the walk begins. The rest are distances from it: what has been read, what the
	// next read covers, and the whole.
	start  time.Time
	passed time.Duration
	width  time.Duration
	length time.Duration
}

func newWindow(q EventQuery) *window {
	if q.Index.prefixes == nil {
		q.Index = EventsByTime()
	}
	clamp := func(t time.Time) time.Time {
		return firstTime.Add(min(max(t.Sub(firstTime), 0), lastTime.Sub(firstTime)))
	}
	from, until := clamp(q.From), clamp(cmp.Or(q.Until, lastTime))
	w := &window{EventQuery: q, start: until.Add(-1), length: until.Sub(from), width: firstWidth}
	if q.Index.oldestFirst {
		w.start = from
	}
	if q.After.AssessmentKey != nil {
		w.passed = max(w.distance(clamp(q.After.SeenAt)), 0)
	}
	if q.Index.small {
		w.width = w.length
	} else if future := w.distance(clamp(q.Now)) - w.passed; future > 0 && !q.Index.oldestFirst {
		w.width += future
	}
	return w
}

func (w *window) done() bool { return w.passed >= w.length }

func (w *window) distance(t time.Time) time.Duration {
	if w.Index.oldestFirst {
		return t.Sub(w.start)
	}
	return w.start.Sub(t)
}

func (w *window) timeAt(distance time.Duration) time.Time {
	if w.Index.oldestFirst {
		return w.start.Add(distance)
	}
	return w.start.Add(-distance)
}

func (w *window) compare(a, b eventRef) int {
	byTime := cmp.Compare(w.distance(a.SeenAt), w.distance(b.SeenAt))
	return cmp.Or(byTime, bytes.Compare(a.AssessmentKey, b.AssessmentKey))
}

// appendNext makes one read. It appends the live entries of the next stretch, or else narrows it.
func (w *window) appendNext(ctx context.Context, r Reader, to []eventRef) ([]eventRef, error) {
	w.width = min(w.width, w.length-w.passed)
	limit := windowRefs
	if w.width == 1 {
		limit = 0 // a read cannot begin in the middle of an instant
	}
	keys := w.Index.between(w.ApplicationID, w.timeAt(w.passed), w.timeAt(w.passed+w.width-1))
	refs, err := w.Index.read(ctx, r, keys, limit)
	if err != nil {
		return to, err
	}
	slices.SortFunc(refs, w.compare)
	if w.width > 1 && len(refs) == windowRefs {
		w.narrow(refs)
		return to, nil
	}
	resumed := eventRef{SeenAt: w.After.SeenAt, AssessmentKey: w.After.AssessmentKey}
	for _, ref := range refs {
		if ref.ExpiresAt.After(w.Now) && (resumed.AssessmentKey == nil || w.compare(ref, resumed) > 0) {
			to = append(to, ref)
		}
	}
	w.advance(len(refs))
	return to, nil
}

// narrow judges from a read that met its limit how wide a stretch would not.
func (w *window) narrow(refs []eventRef) {
	if w.Index.ascending == w.Index.oldestFirst {
		// These are the nearest entries of the first shards, and each other shard has about as many.
		w.width = max(w.distance(refs[windowRefs/shards/2].SeenAt)-w.passed, 1)
	} else {
		// These are the farthest entries, and any number may be nearer.
		w.width = max((w.distance(refs[0].SeenAt)-w.passed)/2, 1)
	}
}

func (w *window) advance(found int) {
	from := w.passed
	w.passed += w.width
	// The future is all but empty, so its width says nothing of how dense the events are.
	if !w.Index.small && !w.Index.oldestFirst {
		w.width = max(w.passed-max(from, min(w.distance(w.Now), w.passed)), 1)
	}
	switch {
	case found >= min(w.Batch, windowRefs/growth):
	case w.width > lastWidth:
		w.width = w.length
	default:
		w.width *= growth
	}
}

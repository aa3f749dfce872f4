package history

import (
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"fingertrackid.dev/ftid/internal/risk"
)

const (
	// maxAwake is how many summaries are kept ready for use. The others lie in their stored form, a third of the size.
	maxAwake = 1 << 15
	// smallMap is how many things of a kind are held before any is swept out.
	smallMap = 1024
)

// Memory is traces in maps. Like Spanner it drops them some time after they expire, and so holds at
// most about twice as many as were ever in use at once.
type Memory struct {
	keep    [kinds][roles]Instant
	now     Instant
	things  [kinds]map[Target]*thing
	sweepAt [kinds]int
	// awake is a ring of the subjects whose summaries are ready for use.
	awake [maxAwake]*thing
	next  int
}

// thing is all that is at one target.
type thing struct {
	until  Instant
	lists  []list
	asleep []byte // the summary, unless it is in its trace
}

type list struct {
	role      Role
	eventType risk.EventType
	traces    []Trace // oldest first
}

// NewMemory makes an empty one. Keep says for how long after its time a trace is of any use, such as
// [ReadBySteps]: one that is of none is not even stored.
func NewMemory(keep func(Kind, Role) time.Duration) *Memory {
	m := &Memory{}
	for kind := range kinds {
		m.things[kind] = map[Target]*thing{}
		for role := range roles {
			m.keep[kind][role] = Instant(0).add(keep(kind, role))
		}
	}
	return m
}

// Advance lets go of what has expired by a time.
func (m *Memory) Advance(now time.Time) { m.now = instantOf(now) }

func (t *thing) list(of *List) *list {
	for i := 0; t != nil && i < len(t.lists); i++ {
		if l := &t.lists[i]; l.role == of.Role && l.eventType == of.Type {
			return l
		}
	}
	return nil
}

// find gives a key's place in the list.
func (l *list) find(key *Key) (i int, found bool) {
	if i = len(l.traces); i > 0 && key.At <= l.traces[i-1].At {
		i = sort.Search(i, func(i int) bool { return newestFirst(key, &l.traces[i].Key) >= 0 })
	}
	return i, i < len(l.traces) && newestFirst(key, &l.traces[i].Key) == 0
}

// Range implements [Store].
func (m *Memory) Range(_ context.Context, reads []Read) error {
	var at *thing
	for i := range reads {
		r := &reads[i]
		if i == 0 || r.Kind != reads[i-1].Kind || r.Target != reads[i-1].Target {
			at = m.things[r.Kind][r.Target]
		}
		l := at.list(&r.List)
		if r.Found = r.Found[:0]; l == nil {
			continue
		}
		if r.Role == Summary && at.asleep != nil {
			if err := l.traces[0].decode(at.asleep); err != nil {
				return err
			}
			m.wake(at)
		}
		end := len(l.traces)
		if r.Before != 0 {
			end = sort.Search(end, func(i int) bool { return l.traces[i].At >= r.Before })
		}
		for j := end - 1; j >= max(0, end-r.Limit) && r.covers(l.traces[j].At); j-- {
			r.Found = append(r.Found, l.traces[j])
		}
	}
	return nil
}

// wake notes that a summary is ready, and stores the one that has been ready the longest.
func (m *Memory) wake(subject *thing) {
	old := m.awake[m.next]
	if l := old.list(&List{Role: Summary}); l != nil && len(l.traces) > 0 && old != subject && old.asleep == nil {
		// It holds only numbers and the names of types, which always encode.
		old.asleep, _ = l.traces[0].encode()
		l.traces[0].Summary = nil
	}
	subject.asleep, m.awake[m.next], m.next = nil, subject, (m.next+1)%maxAwake
}

func (m *Memory) until(t *Trace) Instant { return min(t.Expires, t.At+m.keep[t.Kind][t.Role]) }

// Put implements [Store].
func (m *Memory) Put(t Trace) {
	if m.keep[t.Kind][t.Role] == 0 {
		return
	}
	at := m.thing(t.Kind, t.Target)
	at.until = max(at.until, m.until(&t))
	l := at.list(&t.List)
	if l == nil {
		at.lists = append(at.lists, list{role: t.Role, eventType: t.Type})
		l = &at.lists[len(at.lists)-1]
	}
	if t.Role == Summary && (len(l.traces) == 0 || at.asleep != nil) {
		m.wake(at)
	}
	i, found := l.find(&t.Key)
	if found {
		l.traces[i] = t
		return
	}
	if n := len(l.traces); n > 0 && n == cap(l.traces) {
		l.traces = slices.DeleteFunc(l.traces, func(t Trace) bool { return m.until(&t) <= m.now })
		l.traces = slices.Grow(l.traces, len(l.traces)/2)
		i, _ = l.find(&t.Key)
	}
	l.traces = slices.Insert(l.traces, i, t)
}

// thing finds or makes one. It sweeps out the idle ones of a kind whenever their number has doubled.
func (m *Memory) thing(kind Kind, target Target) *thing {
	things := m.things[kind]
	at := things[target]
	if at == nil {
		if len(things) >= m.sweepAt[kind] {
			maps.DeleteFunc(things, func(_ Target, t *thing) bool { return t.until <= m.now })
			m.sweepAt[kind] = max(smallMap, 2*len(things))
		}
		at = &thing{}
		things[target] = at
	}
	return at
}

// Delete implements [Store].
func (m *Memory) Delete(key Key) {
	at := m.things[key.Kind][key.Target]
	if l := at.list(&key.List); l != nil {
		if i, found := l.find(&key); found {
			l.traces = slices.Delete(l.traces, i, i+1)
		}
		if key.Role == Summary {
			at.asleep = nil
		}
	}
}

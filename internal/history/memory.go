package history

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"fingertrackid.dev/ftid/internal/risk"
)

// smallMap is how many lists are held on a shelf before any is swept out.
const smallMap = 1024

// Memory is traces in maps. Like Spanner it drops them some time after they expire, and so holds at
// most about twice as many as were ever in use at once.
type Memory struct {
	now Instant
	// shelves is by kind, role and type, with no type first.
	shelves [kinds][roles][1 + risk.TypeCount]shelf
}

// shelf is the lists that differ only in their target.
type shelf struct {
	keep    Instant
	lists   map[Target]*list
	sweepAt int
}

type list struct {
	until   Instant
	entries []entry // oldest first
}

// entry is a trace without its list.
type entry struct {
	at, expires Instant
	id          risk.Key
	event       *Event
	summary     *risk.Subject
	note        Note
}

// NewMemory makes an empty one. Keep says for how long after its time a trace is of any use, such as
// [ReadBySteps]: one that is of none is not even stored.
func NewMemory(keep func(Kind, Role) time.Duration) *Memory {
	m := &Memory{}
	for kind := range kinds {
		for role := range roles {
			for i := range m.shelves[kind][role] {
				m.shelves[kind][role][i] = shelf{keep: Instant(0).add(keep(kind, role)), lists: map[Target]*list{}}
			}
		}
	}
	return m
}

// Advance lets go of what has expired by a time.
func (m *Memory) Advance(now time.Time) { m.now = instantOf(now) }

func (m *Memory) shelf(l *List) *shelf { return &m.shelves[l.Kind][l.Role][1+l.Type.Index()] }

// find gives a key's place in the list.
func (l *list) find(key *Key) (i int, found bool) {
	if i = len(l.entries); i > 0 && key.At <= l.entries[i-1].at {
		i = sort.Search(i, func(i int) bool {
			e := &l.entries[i]
			return e.at > key.At || e.at == key.At && bytes.Compare(e.id[:], key.ID[:]) <= 0
		})
	}
	return i, i < len(l.entries) && l.entries[i].at == key.At && l.entries[i].id == key.ID
}

// Range implements [Store].
func (m *Memory) Range(_ context.Context, reads []Read) error {
	for i := range reads {
		r := &reads[i]
		l := m.shelf(&r.List).lists[r.Target]
		if r.Found = r.Found[:0]; l == nil {
			continue
		}
		end := len(l.entries)
		if r.Before != 0 {
			end = sort.Search(end, func(i int) bool { return l.entries[i].at >= r.Before })
		}
		for j := end - 1; j >= max(0, end-r.Limit) && r.covers(l.entries[j].at); j-- {
			e := &l.entries[j]
			r.Found = append(r.Found, Trace{Key{r.List, e.at, e.id}, e.expires, e.event, e.summary, e.note})
		}
	}
	return nil
}

// Put implements [Store].
func (m *Memory) Put(t Trace) {
	s := m.shelf(&t.List)
	if s.keep == 0 {
		return
	}
	l := s.list(t.Target, m.now)
	l.until = max(l.until, min(t.Expires, t.At+s.keep))
	e := entry{t.At, t.Expires, t.ID, t.Event, t.Summary, t.Note}
	i, found := l.find(&t.Key)
	if found {
		l.entries[i] = e
		return
	}
	if l.entries = slices.Insert(l.entries, i, e); len(l.entries) == cap(l.entries) && len(l.entries) > 1 {
		l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return min(e.expires, e.at+s.keep) <= m.now })
		l.entries = slices.Grow(l.entries, len(l.entries)/2)
	}
}

// list finds or makes one. It sweeps out the idle ones whenever their number has doubled.
func (s *shelf) list(target Target, now Instant) *list {
	l := s.lists[target]
	if l == nil {
		if len(s.lists) >= s.sweepAt {
			maps.DeleteFunc(s.lists, func(_ Target, l *list) bool { return l.until <= now })
			s.sweepAt = max(smallMap, 2*len(s.lists))
		}
		l = &list{}
		s.lists[target] = l
	}
	return l
}

// Delete implements [Store].
func (m *Memory) Delete(key Key) {
	if l := m.shelf(&key.List).lists[key.Target]; l != nil {
		if i, found := l.find(&key); found {
			l.entries = slices.Delete(l.entries, i, i+1)
		}
	}
}

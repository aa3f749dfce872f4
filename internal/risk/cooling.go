package risk

import (
	"slices"
	"time"
)

const (
	maxCoolings = 8
	// noUsual is the share of a withdrawal that has no usual one to be compared with.
	noUsual = 1000
)

// cooling is 24 hours in which what a possible thief brought along is not yet believed.
type cooling struct {
	mark
	event Key
	// since is when the stranger appeared. What was trusted from then on does not count.
	since int64
	// spent adds up the withdrawals that it covered, each as a share of the subject's usual one.
	spent float64
}

// CoolingOff is a cooling-off that is running.
type CoolingOff struct {
	// Event began it, and ends it by turning out legitimate.
	Event Key
	Ends  time.Time
}

// CoolingOffs lists those that are running at a time, oldest first.
func (s *Subject) CoolingOffs(now time.Time) (running []CoolingOff) {
	for _, c := range s.coolings {
		if c.live(now.UnixMicro()) {
			running = append(running, CoolingOff{c.event, instant(c.expires)})
		}
	}
	return running
}

// coolIfStranger begins a cooling-off when a new device gets into an established account from a new address.
func (s *Subject) coolIfStranger(x *Sighting) {
	h, now := &s.trusted, x.At.UnixMicro()
	_, known := h.devices.firstUse(x.Device, now)
	established := now < h.expires || x.oldAccount
	if established && !known && !x.deviceUnknown() && !h.traits[traitAddress].has(now, x.Address()) {
		s.cool(x, now)
	}
}

// coolIfChanged begins one when an account is changed from a device that is not a day old.
func (s *Subject) coolIfChanged(x *Sighting) {
	now := x.At.UnixMicro()
	since, known := s.trusted.devices.firstUse(x.Device, now)
	if !known {
		since = now
	}
	if x.Type.Has(ChangesAccount) && now-since < day && !x.deviceUnknown() {
		s.cool(x, since)
	}
}

func (s *Subject) cool(x *Sighting, since int64) {
	m := x.mark()
	if slices.ContainsFunc(s.coolings, func(c cooling) bool { return c.event == x.Key && c.at == m.at }) {
		return
	}
	begun := cooling{mark: mark{m.at, min(m.expires, m.at+day)}, event: x.Key, since: since}
	begun.spent, _ = s.share(x, &begun)
	s.coolings = slices.DeleteFunc(s.coolings, func(c cooling) bool { return !c.live(m.at) })
	if len(s.coolings) < maxCoolings {
		s.coolings = append(s.coolings, begun)
		return
	}
	// With no room, the newest one lasts longer and reaches as far back as either.
	last := &s.coolings[maxCoolings-1]
	last.expires, last.since = max(last.expires, begun.expires), min(last.since, since)
}

// share is a withdrawal's size against the usual one from before a cooling-off, if that covers it.
func (s *Subject) share(x *Sighting, c *cooling) (share float64, covered bool) {
	h, now := &s.trusted, x.At.UnixMicro()
	if !x.Type.Has(PaysOut) || !c.live(now) {
		return 0, false
	}
	if since, ok := h.devices.firstUse(x.Device, now); ok && since < c.since {
		return 0, false
	}
	if since, ok := h.payeeSince(x, now); ok && since < c.since {
		return 0, false
	}
	days := h.accounts.of(x.Type).days
	if usual := days.largestBefore(valueKey, c.since, now); x.Value > 0 && usual > 0 {
		return x.Value / usual, true
	}
	if usual := days.largestBefore(x.asset, c.since, now); usual > 0 {
		return x.Amount / usual, true
	}
	return noUsual, true
}

func (s *Subject) chargeCoolings(x *Sighting) {
	for i := range s.coolings {
		share, _ := s.share(x, &s.coolings[i])
		s.coolings[i].spent += share
	}
}

func (f *Features) compareCoolings(x *Sighting, s *Subject, now int64) {
	const rounding = 1e-9
	for i := range s.coolings {
		c := &s.coolings[i]
		f.CoolingOff = f.CoolingOff || c.live(now)
		if share, covered := s.share(x, c); covered {
			f.CoolingOffWithdrawal = true
			f.CoolingOffExceeded = f.CoolingOffExceeded || c.spent+share > 1+rounding
		}
	}
}

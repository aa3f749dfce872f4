package risk

import "slices"

const (
	maxLedgerDays   = 512
	maxDaysPerAsset = 4
	// Until a day of withdrawals has settled, a usual one is taken to hold this many like the first.
	assumedPerDay = 3
	// valueKey stands among the assets for the client's one currency.
	valueKey ID = 1
)

// account is a subject's trusted amounts of one event type.
type account struct {
	days ledger
	lost lost // the assets that days had no room for
	// untried are the assets whose first amount came in the last 24 hours and passed no challenge.
	// A thief could have set that amount, so it vouches for no new destination.
	untried traits
}

func (a *account) add(x *Sighting, t Trust) {
	m := x.mark()
	a.days = slices.DeleteFunc(a.days, func(d ledgerDay) bool { return !d.live(m.at) })
	for key, amount := range x.amounts {
		first, fits := a.days.add(key, amount, m, t)
		switch {
		case !fits:
			a.lost.add(key, m.at, m.expires)
		case t == Challenged:
			a.untried = slices.DeleteFunc(a.untried, func(asset trait) bool { return asset.id == key })
		case first && x.Type.Has(PaysOut):
			a.untried.add(key, mark{m.at, m.at + day}, maxLedgerDays)
		}
	}
}

// ledgerDay sums up to 24 hours of trusted amounts in one asset. It expires with its first event.
type ledgerDay struct {
	asset ID
	mark
	last    int64
	total   float64
	largest float64
	// The part of total that a thief could not have added: the asset's first amount, and those
	// that passed a challenge.
	vouched float64
}

// ledger holds the biggest days of each asset, least recently started first.
type ledger []ledgerDay

// add never makes room at the cost of another asset.
func (l *ledger) add(asset ID, amount float64, m mark, t Trust) (first, fits bool) {
	days := *l
	count, smallest, newest := 0, -1, -1
	for i, d := range days {
		if d.asset == asset {
			count, newest = count+1, i
			if smallest < 0 || d.total <= days[smallest].total {
				smallest = i
			}
		}
	}
	if newest < 0 || m.at >= days[newest].at+day {
		if count >= maxDaysPerAsset {
			days = slices.Delete(days, smallest, smallest+1)
		} else if len(days) >= maxLedgerDays {
			return false, false
		}
		days = append(days, ledgerDay{asset: asset, mark: m})
		newest = len(days) - 1
	}
	d := &days[newest]
	d.last, d.expires = m.at, min(d.expires, m.expires)
	d.total, d.largest = d.total+amount, max(d.largest, amount)
	if count == 0 || t == Challenged {
		d.vouched += amount
	}
	*l = days
	return count == 0, true
}

// usual gives the largest trusted amount in an asset and the largest trusted day, 0 if unknown.
// A day counts once it has been over for 24 hours. Otherwise small withdrawals, each one allowed
// and so trusted, would raise the very bar that their sum is held to.
func (l ledger) usual(t EventType, asset ID, now int64) (amount, daily float64) {
	var vouched float64
	for _, d := range l {
		if d.asset != asset || !d.live(now) {
			continue
		}
		amount, vouched = max(amount, d.largest), max(vouched, d.vouched)
		if d.last <= now-day {
			daily = max(daily, d.total)
		}
	}
	switch {
	case daily > 0:
		return amount, max(daily, vouched)
	case t.Has(PaysOut):
		return amount, assumedPerDay * vouched
	}
	return amount, 0
}

// largestBefore is the largest amount in an asset on the days that were over before a time.
func (l ledger) largestBefore(asset ID, before, now int64) (amount float64) {
	for _, d := range l {
		if d.asset == asset && d.last < before && d.live(now) {
			amount = max(amount, d.largest)
		}
	}
	return amount
}

func (l ledger) empty(now int64) bool {
	return !slices.ContainsFunc(l, func(d ledgerDay) bool { return d.live(now) })
}

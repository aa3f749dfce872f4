package risk

// outlier is how many times its subject's mean a withdrawal must be to stand out.
const outlier = 3

// spending follows the mean of a subject's trusted withdrawals, by asset and by value.
type spending struct {
	totals tallies
	counts tallies
	lost   lost
}

func (s *spending) add(x *Sighting) {
	if !x.Type.Has(PaysOut) {
		return
	}
	m := x.mark()
	s.totals.prune(m.at)
	s.counts.prune(m.at)
	for key, amount := range x.amounts {
		s.counts.add(meanWindow, key, m, 1)
		if !s.totals.add(meanWindow, key, m, amount) {
			s.lost.add(key, m.at, min(m.expires, m.at+meanWindow.span))
		}
	}
}

// toMean is a withdrawal over the mean of those from about 7 to 37 days ago, or 0 with none. The
// latest week is left out, since its frauds have not been reported yet.
func (s *spending) toMean(x *Sighting, now int64) (times float64) {
	for key, amount := range x.amounts {
		before := now - week - meanWindow.step/2
		if total := s.totals.sumBefore(key, before, now); total > 0 {
			times = amount * s.counts.sumBefore(key, before, now) / total
		} else if s.lost.has(key, now) && times == 0 {
			times = noUsual
		}
	}
	return times
}

func (s *Subject) noteOutlier(x *Sighting) {
	if m := x.mark(); x.Type.Has(PaysOut) && s.trusted.spending.toMean(x, m.at) >= outlier {
		s.outliers.prune(m.at)
		s.outliers.add(outlierWindow, 0, m, 1)
	}
}

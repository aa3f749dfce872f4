package store

import (
	"time"
)

// AgeClockReading makes the latest commit seem older.
func (s *Store) AgeClockReading(by time.Duration) {
	last := s.emulator.edge.clock.Load()
	s.emulator.edge.clock.Store(&clockReading{at: last.at.Add(-by), lead: last.lead})
}

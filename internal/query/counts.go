package query

import (
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/stored"
)

// Counts sums up some assessments.
type Counts struct {
	Actions map[risk.Action]int
	// Reasons counts those that spoke against an event.
	Reasons          map[string]int
	NoToken          int
	ChallengesPassed int
	ChallengesFailed int
	Fraud            int
	FraudAllowed     int
	Honest           int
	HonestStopped    int
}

// NoTokenReason is the reason that every event with a null token has.
const NoTokenReason = "COLLECTOR_NOT_LOADED"

// Assessed is how many assessments were counted.
func (c Counts) Assessed() (n int) {
	for _, count := range c.Actions {
		n += count
	}
	return n
}

func countOf(e *Event) Counts {
	one := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	truth, allowed := e.Outcome(), e.Action == risk.Allow
	c := Counts{
		Actions:          map[risk.Action]int{e.Action: 1},
		Reasons:          map[string]int{},
		NoToken:          one(e.has(NoTokenReason)),
		ChallengesPassed: one(e.Reported() == risk.ChallengePassed),
		ChallengesFailed: one(e.Reported() == risk.ChallengeFailed),
		Fraud:            one(truth == risk.Fraud),
		FraudAllowed:     one(truth == risk.Fraud && allowed),
		Honest:           one(truth == risk.Legitimate),
		HonestStopped:    one(truth == risk.Legitimate && !allowed),
	}
	for _, code := range e.Against() {
		c.Reasons[code] = 1
	}
	return c
}

func (c *Counts) add(more Counts) {
	if c.Actions == nil {
		c.Actions, c.Reasons = map[risk.Action]int{}, map[string]int{}
	}
	for action, n := range more.Actions {
		c.Actions[action] += n
	}
	for code, n := range more.Reasons {
		c.Reasons[code] += n
	}
	c.NoToken += more.NoToken
	c.ChallengesPassed += more.ChallengesPassed
	c.ChallengesFailed += more.ChallengesFailed
	c.Fraud += more.Fraud
	c.FraudAllowed += more.FraudAllowed
	c.Honest += more.Honest
	c.HonestStopped += more.HonestStopped
}

func (c *Counts) stored() *stored.Hour_Counts {
	return &stored.Hour_Counts{
		Actions: recast[string, int64](c.Actions), Reasons: recast[string, int64](c.Reasons), NoToken: int64(c.NoToken),
		ChallengesPassed: int64(c.ChallengesPassed), ChallengesFailed: int64(c.ChallengesFailed),
		Fraud: int64(c.Fraud), FraudAllowed: int64(c.FraudAllowed),
		Honest: int64(c.Honest), HonestStopped: int64(c.HonestStopped),
	}
}

func countsOf(m *stored.Hour_Counts) *Counts {
	return &Counts{
		Actions: recast[risk.Action, int](m.Actions), Reasons: recast[string, int](m.Reasons), NoToken: int(m.NoToken),
		ChallengesPassed: int(m.ChallengesPassed), ChallengesFailed: int(m.ChallengesFailed),
		Fraud: int(m.Fraud), FraudAllowed: int(m.FraudAllowed),
		Honest: int(m.Honest), HonestStopped: int(m.HonestStopped),
	}
}

func recast[K ~string, V int | int64, FromK ~string, FromV int | int64](counts map[FromK]FromV) map[K]V {
	out := make(map[K]V, len(counts))
	for name, n := range counts {
		out[K(name)] = V(n)
	}
	return out
}

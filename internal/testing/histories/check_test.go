package histories

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

var (
	login     = Operation{Client: "c", Key: "k1", Event: "e1", Subject: "ana", Account: "a1", Session: "s1"}
	sameKey   = Operation{Client: "c", Key: "k1", Event: "e2", Subject: "ana", Account: "a1", Session: "s1"}
	elsewhere = Operation{Client: "d", Key: "k1", Event: "e1", Subject: "ana", Account: "a1", Session: "s1"}
	past      = Operation{Past: true, Client: "c", Event: "e1", Subject: "ana"}
	otherPast = Operation{Past: true, Client: "c", Event: "e1", Subject: "bob"}
	intruder  = Operation{Client: "c", Key: "k3", Event: "e3", Subject: "bob", Account: "a1", Session: "s3"}
)

func withToken(op Operation) Operation { op.Token = "t"; return op }

func told(op Operation, answer Answer, body string) Attempt {
	return Attempt{Operation: op, Answer: answer, Body: body}
}

func resent(a Attempt) Attempt { a.RequestID = "again"; return a }

// inTurn makes attempts follow one another, and atOnce makes them overlap.
func inTurn(attempts ...Attempt) []Attempt { return timed(attempts, 1) }
func atOnce(attempts ...Attempt) []Attempt { return timed(attempts, 100) }

func timed(attempts []Attempt, lasting time.Duration) []Attempt {
	for i := range attempts {
		a := &attempts[i]
		if a.Call, a.Return = time.Duration(2*i), time.Duration(2*i)+lasting; a.RequestID == "" {
			a.RequestID = fmt.Sprint(i)
		}
	}
	return attempts
}

func TestCheckerRejectsKnownBugs(t *testing.T) {
	x, y, made := []Assessment{{login, "x"}}, []Assessment{{login, "y"}}, told(login, Created, "x")
	for name, round := range map[string]Round{
		"a double assessment":                   {atOnce(made, told(login, Created, "y")), append(x, y...)},
		"a double assessment over the first":    {atOnce(made, told(login, Created, "y")), y},
		"a double assessment that nobody saw":   {inTurn(told(login, NoAnswer, ""), made), append(x, y...)},
		"two answers of 201 for one assessment": {atOnce(made, made), x},
		"one key for two operations": {
			atOnce(made, told(sameKey, Created, "y")), append(x, Assessment{sameKey, "y"}),
		},
		"a token used twice": {
			atOnce(told(withToken(login), Created, "x"), told(withToken(elsewhere), Created, "y")),
			append(x, Assessment{elsewhere, "y"}),
		},
		"a token used twice in silence": {
			atOnce(told(withToken(login), Unavailable, ""), told(withToken(elsewhere), NoAnswer, "")),
			append(x, Assessment{elsewhere, "y"}),
		},
		"a token spent without its assessment": {
			inTurn(told(withToken(login), Unavailable, ""), told(withToken(login), TokenRefused, "")), nil,
		},
		"a lost commit": {inTurn(made), nil},
		"a lost commit that a retry had seen": {
			inTurn(told(login, Unavailable, ""), told(login, Repeated, "x")), nil,
		},
		"a lost commit that had caused a 409": {
			inTurn(told(login, Unavailable, ""), told(sameKey, Conflict, "")), nil,
		},
		"a retry with other bytes":       {inTurn(made, told(login, Repeated, "y")), x},
		"other bytes in the table":       {inTurn(made), y},
		"a 200 before the commit":        {inTurn(told(login, Repeated, "x"), made), x},
		"a 409 for a concurrent copy":    {atOnce(made, told(login, Conflict, "")), x},
		"a conflict with another client": {inTurn(made, told(elsewhere, Conflict, "")), x},
		"an account with two owners": {
			atOnce(made, told(intruder, Created, "y")), append(x, Assessment{intruder, "y"}),
		},
		"a refusal that stored its operation": {
			inTurn(made, told(intruder, BindingConflict, "")), append(x, Assessment{intruder, "y"}),
		},
		"a nonce accepted twice": {atOnce(resent(made), resent(told(login, Repeated, "x"))), x},
		"a backfill over an assessment": {
			inTurn(made, told(past, Created, "")), append(x, Assessment{past, ""}),
		},
		"an assessment over a backfill": {
			inTurn(told(past, Created, ""), made), append(x, Assessment{past, ""}),
		},
		"other content called a duplicate": {
			inTurn(told(past, Created, ""), told(otherPast, Repeated, "")), []Assessment{{past, ""}},
		},
		"a lost backfill":                        {inTurn(told(past, Created, "")), nil},
		"a replay of itself":                     {inTurn(told(login, Replayed, "")), nil},
		"an answer that the workload never gets": {inTurn(told(login, "internal", "")), nil},
	} {
		if err := round.Check(); !errors.Is(err, ErrViolation) {
			t.Errorf("%s: got %v\n%v", name, err, round)
		}
	}
}

func TestCheckerAcceptsWhatTheContractAllows(t *testing.T) {
	x, made, doubt := []Assessment{{login, "x"}}, told(login, Created, "x"), told(login, Unavailable, "")
	for name, round := range map[string]Round{
		"a backfill of what was assessed": {inTurn(made, told(otherPast, Repeated, "")), x},
		"a 503 that did nothing":          {inTurn(doubt), nil},
		"a 503 that committed":            {inTurn(doubt, told(login, Repeated, "x")), x},
		"a 503 and then the commit":       {inTurn(doubt, made), x},
		"a 503 that committed much later": {
			inTurn(told(intruder, NoAnswer, ""), doubt, told(intruder, BindingConflict, "")), x,
		},
		"a 200 that overtakes its 201":    {atOnce(told(login, Repeated, "x"), made), x},
		"a replay of an attempt in doubt": {inTurn(resent(doubt), resent(told(login, Replayed, ""))), nil},
		"a nonce that a 503 left unspent": {inTurn(resent(doubt), resent(made)), x},
		"two clients with the same IDs": {
			inTurn(resent(made), resent(told(elsewhere, Created, "y"))), append(x, Assessment{elsewhere, "y"}),
		},
		"a token that went to another client": {
			inTurn(told(withToken(login), Created, "x"), told(withToken(elsewhere), TokenRefused, "")), x,
		},
	} {
		if err := round.Check(); err != nil {
			t.Errorf("%s: %v\n%v", name, err, round)
		}
	}
}

func TestFeedbackCheckerTellsBugsFromDoubt(t *testing.T) {
	first, rival, second := Revised{1, "FRAUD"}, Revised{1, "LEGITIMATE"}, Revised{2, "LEGITIMATE"}
	sent := func(s Revised, answer Answer, shown Revised) Report {
		return Report{Sent: s, Answer: answer, Shown: shown}
	}
	for name, c := range map[string]struct {
		reports []Report
		stored  Revised
		allowed bool
	}{
		"a lower revision wins": {
			[]Report{sent(second, Created, second), sent(first, Created, first)}, first, false,
		},
		"a revision changes": {
			[]Report{sent(first, Created, first), sent(rival, Created, rival)}, rival, false,
		},
		"a 200 shows what lost": {
			[]Report{sent(second, Created, second), sent(first, Repeated, first)}, second, false,
		},
		"a 201 is lost":          {[]Report{sent(first, Created, first)}, Revised{}, false},
		"a 503 that did nothing": {[]Report{sent(second, Unavailable, Revised{})}, Revised{}, true},
		"a 503 that caused a 409": {
			[]Report{sent(first, NoAnswer, Revised{}), sent(rival, Conflict, Revised{})}, first, true,
		},
		"a lower revision, unused": {
			[]Report{sent(second, Created, second), sent(first, Repeated, second)}, second, true,
		},
	} {
		for i := range c.reports {
			c.reports[i].Call, c.reports[i].Return = time.Duration(2*i), time.Duration(2*i+1)
		}
		if err := CheckFeedback(c.reports, map[Topic]Revised{{}: c.stored}); (err == nil) != c.allowed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

package policy

import (
	"os"
	"reflect"
	"testing"

	"fingertrackid.dev/ftid/internal/risk"
)

func TestAPolicyOfFormat1KeepsItsMeaning(t *testing.T) {
	defaults, err := os.ReadFile("../migrate/format1_policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Load("thresholds: {LOGIN: {deny_below: 5}}", string(defaults))
	if err != nil {
		t.Fatal(err)
	}
	for i, eventType := range risk.EventTypes() {
		want, named := map[risk.EventType]eventPolicy{
			risk.Withdrawal: {70, 25, 0, risk.Challenge}, risk.Trade: {60, 15, 0, risk.Challenge},
		}[eventType]
		if !named {
			want = eventPolicy{60, 0, 5, risk.Challenge}
		}
		if p.events[i] != want {
			t.Errorf("%s: got %+v, want %+v", eventType, p.events[i], want)
		}
	}
	first := map[string]risk.Action{
		"flagged_destination": risk.Deny, "flagged_device": risk.Review,
		"first_withdrawal": risk.Challenge, "new_destination_on_unproven_device": risk.Challenge,
	}
	for i, s := range safeguards {
		if p.safeguards[i] != first[s.name] {
			t.Errorf("%s: got %q, want %q", s.name, p.safeguards[i], first[s.name])
		}
	}
	if got := len(p.Unset()); got != len(safeguards)-len(first) {
		t.Errorf("%d safeguards are unset", got)
	}
}

func TestAPolicyIsReadOverItsOwnDefaults(t *testing.T) {
	if p, err := Load("{}", DefaultSource); err != nil || !reflect.DeepEqual(p, Default()) {
		t.Errorf("over today's: got %+v, %v", p, err)
	}
	later := "thresholds: {LOGIN: {challenge_below: 33}, LOAN: {}}\nnull_score: REVIEW\nsafeguards: {newer: DENY}"
	p, err := Load("{}", later)
	if err != nil {
		t.Fatal(err)
	}
	if p.byScore(risk.Login, new(33)) != risk.Allow || p.byScore(risk.Login, nil) != risk.Review {
		t.Errorf("over a later release's: got %+v", p)
	}
}

func TestAStoredRuleIsNotHeldToNewerLimits(t *testing.T) {
	source := ruleWhen(`"BR".matches(country) && event_type != "WITHDRAW"`)
	if _, err := Parse([]byte(source)); err == nil {
		t.Fatal("a new policy may not have this rule")
	}
	p, err := Load(source, DefaultSource)
	if err != nil {
		t.Fatal(err)
	}
	if d := decide(p, regular(1)); d.Action != risk.Deny {
		t.Errorf("got %+v", d)
	}
}

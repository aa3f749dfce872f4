package policy

import (
	"fmt"

	"fingertrackid.dev/ftid/internal/risk"
)

// Load reads a stored policy over the defaults that were stored with it, so that no release changes
// what it means.
//
// A safeguard that those defaults do not name is off. An event type that they do not name gets the
// policy's thresholds and null_score for LOGIN.
func Load(source, defaults string) (*Policy, error) {
	base := parser{stored: true, lenient: true}
	if err := base.parse([]byte(defaults)); err != nil {
		return nil, fmt.Errorf("reading the policy's defaults: %w", err)
	}
	p := parser{stored: true, policy: base.policy}
	if err := p.parse([]byte(source)); err != nil {
		return nil, err
	}
	login := p.policy.events[risk.Login.Index()]
	for i, named := range base.policy.events {
		if named.nullScore == "" {
			p.policy.events[i] = login
		}
	}
	return &p.policy, nil
}

// Unset names the safeguards that are off because they are newer than the policy. Setting the same
// source again gives them today's defaults.
func (p *Policy) Unset() (names []string) {
	for i, s := range safeguards {
		if p.safeguards[i] == "" {
			names = append(names, s.name)
		}
	}
	return names
}

// Rules counts the policy's rules.
func (p *Policy) Rules() int { return len(p.rules) }

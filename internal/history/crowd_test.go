package history_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// counting notes how many traces its latest call found.
type counting struct {
	history.Store
	found int
}

func (c *counting) Range(ctx context.Context, reads []history.Read) error {
	err := c.Store.Range(ctx, reads)
	c.found = 0
	for _, r := range reads {
		c.found += len(r.Found)
	}
	return err
}

// rush sends logins from one address within a minute, and gives what the last of them met.
func rush(t *testing.T, logins int, failsOfTen int) (attack bool, traces int) {
	from := &counting{Store: history.NewMemory(history.ReadBySteps)}
	k := &history.Keeper{Store: from}
	for i := range logins {
		k.Now = start.Add(time.Duration(i) * 500 * time.Microsecond)
		e, kept := withdrawal(fmt.Sprint(i), "", k.Now)
		e.Type, e.AuthFailed, e.Destination = risk.Login, i%10 < failsOfTen, ""
		kept.Sighting = risk.Observe(e, hash)
		r := testkit.Must(k.Step(t.Context(), engine.Default(), e, kept, history.Given{}))(t)
		attack = r.Features.NetworkUnderAttack
	}
	return attack, from.found
}

func TestARushIsJudgedAlikeAndCostsTheSameAtAnySize(t *testing.T) {
	for failsOfTen, want := range map[int]bool{8: true, 2: false} {
		small, few := rush(t, 1000, failsOfTen)
		large, many := rush(t, 20_000, failsOfTen)
		if small != want || large != want || many > few*11/10 {
			t.Errorf("%d of ten fail: an attack is %t from %d traces, and %t from %d",
				failsOfTen, small, few, large, many)
		}
	}
}

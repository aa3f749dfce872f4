package policy_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fingertrackid.dev/ftid/internal/policy"
	"fingertrackid.dev/ftid/internal/risk"
)

// firstSnapshot draws each feature that points-1 reads, with the numbers on both sides of its steps.
func firstSnapshot(t *testing.T, r *rand.Rand) (f risk.Features) {
	values := map[string]any{"event_type": []string{"LOGIN", "WITHDRAWAL", "TRADE"}[r.IntN(3)]}
	for name := range strings.FieldsSeq(`has_history has_token from_log known_device new_device device_challenged
		device_browser_changed device_fingerprint_changed known_address known_block known_provider new_network
		new_country impossible_travel new_browser new_user_agent known_fingerprint new_locale new_tls_client
		new_asset new_destination has_device_id has_fingerprint`) {
		values[name] = r.IntN(2) == 0
	}
	for name := range strings.FieldsSeq(`destination_flagged device_flagged automation session_device_changed`) {
		values[name] = r.IntN(20) == 0
	}
	for name := range strings.FieldsSeq(`device_age_hours device_other_subjects device_new_subjects_24h events_10m
		failed_logins_1h amount usual_amount amount_24h usual_amount_24h`) {
		values[name] = []int{0, 0, 1, 3, 4, 5, 6, 9, 10, 14, 23, 24, 299, 300}[r.IntN(14)]
	}
	text, err := json.Marshal(values)
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// The digest is what the model's own code, in release 8093daf, gives for these snapshots.
func TestTheRetiredModelScoresAsItDid(t *testing.T) {
	model, err := policy.RetiredModel()
	if err != nil {
		t.Fatal(err)
	}
	r, sum := rand.New(rand.NewPCG(1, 1)), sha256.New()
	for range 5000 {
		scored := model.Score(new(firstSnapshot(t, r)))
		var reasons []string
		for _, reason := range scored.Reasons {
			reasons = append(reasons, fmt.Sprint(reason.Code, reason.Impact))
		}
		_, _ = fmt.Fprintln(sum, scored.Status, slices.Sorted(slices.Values(reasons)))
	}
	if got, want := fmt.Sprintf("%.8x", sum.Sum(nil)), "63e1e2635087fc16"; got != want {
		t.Errorf("got the digest %s, want %s", got, want)
	}
}

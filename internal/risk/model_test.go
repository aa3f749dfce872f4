package risk

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

func TestTheBuiltInModelChangesOnlyWithItsVersion(t *testing.T) {
	const want = "points-2 d72186736b6717bf"
	if got := fmt.Sprintf("%s %.8x", Builtin().Version(), sha256.Sum256(Builtin().File(""))); got != want {
		t.Errorf("got %s: stored assessments name this model, so other points need another version", got)
	}
}

func TestAModelsFileReadsBackHoweverItIsSaved(t *testing.T) {
	file := Builtin().File("a \"note\"\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	for _, saved := range [][]byte{
		file, append([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...), wide,
	} {
		m, err := ParseModel(saved)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(Builtin().steps, m.steps); diff != "" {
			t.Error(diff)
		}
	}
}

func TestABadModelIsRefusedWithItsCause(t *testing.T) {
	with := func(signals string) string { return `{"format": 1, "signals": {` + signals + `}}` }
	for source, cause := range map[string]string{
		"thresholds: {}":                     "not a model",
		`{"format": 2}`:                      "format is 2",
		with(``):                             "no signals",
		with(`"luck": []`):                   `no signal "luck"`,
		strings.Repeat(" ", MaxModelBytes+1): "over the limit",

		with(`"travel": [{"from": 0, "points": -1}]`):                            "above 0",
		with(`"travel": [{"from": 1, "points": 5}]`):                             "more risk cannot raise",
		with(`"travel": [{"from": 1, "points": -9}, {"from": 2, "points": -8}]`): "step 2: more risk",
		with(`"travel": [{"from": 1, "points": -101}]`):                          "within 100",
		with(`"known_device": [{"from": 1, "points": -1}]`):                      "a credit",
		with(`"known_device": [{"from": 1, "points": 31}]`):                      "add up to 31",
	} {
		if _, err := ParseModel([]byte(source)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.70s: got %v, want %q", source, err, cause)
		}
	}
}

package guard_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// Without testkit.Main a stack starts an emulator of its own, and would pass with no guard.
func TestEveryPackageThatUsesTheEmulatorHasTheGuard(t *testing.T) {
	uses := regexp.MustCompile(`\b((testkit|local)\.Start|store\.(Open|CreateOnEmulator)|emulator\.Ensure|` +
		`histories\.Run|spanner\.NewClient\w*)\(`)
	list := exec.CommandContext(t.Context(), "go", "list", "-find", "-tags=external", "-f={{.Dir}}",
		"fingertrackid.dev/ftid/...")
	users := 0
	for folder := range strings.Lines(string(testkit.Must(list.Output())(t))) {
		folder = strings.TrimSpace(folder)
		var source strings.Builder
		for _, file := range testkit.Must(filepath.Glob(filepath.Join(folder, "*_test.go")))(t) {
			source.Write(testkit.Must(os.ReadFile(file))(t))
		}
		if use := uses.FindString(source.String()); use != "" {
			if users++; !strings.Contains(source.String(), "testkit.Main(m)") {
				t.Errorf("the tests in %s call %s), but their TestMain is not testkit.Main", folder, use)
			}
		}
	}
	if users < 10 {
		t.Errorf("found only %d packages that use the emulator", users)
	}
}

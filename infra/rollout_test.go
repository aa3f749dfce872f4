package infra_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestRollout(t *testing.T) {
	const (
		secret  = "ftid_sk_made-up"
		shifted = "reach job migrate deploy ask-old to-new"
		// The placeholder is asked nothing.
		replaced = "reach job migrate deploy to-new"
	)
	placeholder := "OLD_IMAGE=" + localValue[string](loadModule(t, "service", "{}"), "placeholder_image") + "@sha256:00"
	steps := loadBuild(t).Steps
	for _, c := range []struct {
		name, given, events string
		ok                  bool
		says                string
	}{
		{"good release", "", shifted + " check to-latest worker", true, "passed the check"},
		{"a tag", `TRAFFIC=tagged\t\nold\t100`, shifted + " check to-latest worker", true, "from old to new"},
		{"one slow check", "FAIL=check", shifted + " check recheck to-latest worker", true, "passed the check"},
		{"bad release", "FAIL=check,recheck", shifted + " check recheck to-old", false, "rolled back to old"},
		{"failed rollback", "FAIL=check,recheck,to-old", shifted + " check recheck to-old", false, "ROLLBACK FAILED"},
		{"failed shift", "FAIL=to-new", shifted + " to-old", false, "rolled back to old"},
		{"failed migration", "FAIL=migrate", "reach job migrate", false, "until a release resumes it"},
		{"revision that never starts", "FAIL=deploy", "reach job migrate deploy", false, "deploying"},
		{"worker that never starts", "FAIL=worker", shifted + " check to-latest worker", false, "NOT RELEASED"},
		{"with a console", "CONSOLE=1", shifted + " check to-latest worker console", true, "releasing the console"},
		{"bad console", "CONSOLE=1 FAIL=console", shifted + " check to-latest worker console",
			false, "console was NOT"},
		{"conversion", "FAIL=ask-old", shifted + " check to-latest worker", true, "no rollback"},
		{"conversion, bad", "CONSOLE=1 FAIL=ask-old,check,recheck", shifted + " check recheck to-latest worker console",
			false, "FAILED THE CHECK, and keeps the traffic"},
		{"conversion, failed shift", "FAIL=ask-old,to-new", shifted, false, "no rollback"},
		{"split traffic", `TRAFFIC=old\t90\nother\t10`, "", false, "traffic is split"},
		{"no credential", "CREDENTIAL=", "", false, "holds no sandbox credential"},
		{"malformed credential", "CREDENTIAL=" + secret, "reach", false, "KEY_ID:SECRET"},
		{"no certificate", "FAIL=reach", "reach", false, "cannot be reached"},
		{"missing setting", "REGION=", "", false, "REGION is not set"},
		{"first, no credential", placeholder + " CREDENTIAL=", "job migrate deploy to-new to-latest worker",
			true, "NOT CHECKED"},
		{"first, no certificate", placeholder + " FAIL=reach", replaced + " to-latest worker", true, "NOT CHECKED"},
		{"first, bad", placeholder + " FAIL=check,recheck", replaced + " check recheck to-latest worker",
			false, "FAILED THE CHECK"},
	} {
		t.Run(c.name, func(t *testing.T) {
			// PATH is this folder alone, so the script cannot find a real gcloud or curl.
			bin := t.TempDir()
			bash, err := exec.LookPath("bash")
			check(t, err)
			check(t, os.Symlink(bash, filepath.Join(bin, "bash")))
			for _, name := range []string{"gcloud", "curl", "sleep", "ftid"} {
				check(t, os.WriteFile(filepath.Join(bin, name), []byte(read(t, "testdata/fake.sh")), 0o700))
			}
			events := filepath.Join(bin, "events")
			check(t, os.WriteFile(events, nil, 0o600))

			rollout := exec.CommandContext(t.Context(), bash, "../scripts/rollout")
			rollout.Env = append(rollout.Env, steps[len(steps)-1].Env...)
			rollout.Env = append(rollout.Env, "PATH="+bin, "FTID=ftid", "EVENTS="+events,
				"FAIL=", `TRAFFIC=old\t100`, "OLD_IMAGE=function:build-0", "CREDENTIAL=key:"+secret)
			rollout.Env = append(rollout.Env, strings.Fields(c.given)...)
			output, err := rollout.CombinedOutput()

			if got := strings.Join(strings.Fields(read(t, events)), " "); got != c.events {
				t.Errorf("events: %q, want %q", got, c.events)
			}
			said := string(output)
			if (err == nil) != c.ok || !strings.Contains(said, c.says) || strings.Contains(said, secret) {
				t.Errorf("ended with %v, want success=%t, %q and no secret in:\n%s", err, c.ok, c.says, output)
			}
		})
	}
}

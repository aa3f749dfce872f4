package infra_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/cloudbuild/apiv1/v2/cloudbuildpb"
	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/encoding/protojson"
)

// loadBuild parses cloudbuild.yaml strictly, and substitutes as Cloud Build does for deploy_command.
func loadBuild(t *testing.T) *cloudbuildpb.Build {
	t.Helper()
	var document any
	check(t, yaml.Unmarshal([]byte(read(t, "../cloudbuild.yaml")), &document))
	text, err := json.Marshal(document)
	check(t, err)
	build := new(cloudbuildpb.Build)
	check(t, protojson.Unmarshal(text, build))

	values := map[string]string{"PROJECT_ID": "acme-risk", "BUILD_ID": "build-1"}
	variables := map[string]string{"name": "ftid", "region": "southamerica-east1", "domain": "risk.example.com"}
	for _, passed := range regexp.MustCompile(`\b(_[A-Z]+)=\$\{var\.(\w+)\}`).FindAllStringSubmatch(read(t,
		"outputs.tf"), -1) {
		values[passed[1]] = variables[passed[2]]
		if !strings.Contains(string(text), "${"+passed[1]+"}") {
			t.Errorf("deploy_command passes %s, and Cloud Build refuses a substitution that is not used", passed[1])
		}
	}
	var expand func(string) string
	expand = func(name string) string {
		if value, ok := values[name]; ok {
			return value
		}
		value, ok := build.Substitutions[name]
		if !ok || strings.Contains(value, "$") && !build.GetOptions().GetDynamicSubstitutions() {
			t.Errorf("Cloud Build cannot substitute $%s", name)
		}
		return os.Expand(value, expand)
	}
	for _, step := range build.Steps {
		for _, list := range [][]string{step.Args, step.Env} {
			for i := range list {
				list[i] = os.Expand(list[i], expand)
			}
		}
	}
	return build
}

func TestBuildTestsFirstAndReleasesWhatItPushed(t *testing.T) {
	steps := loadBuild(t).Steps
	first, last := steps[0], steps[len(steps)-1]
	if !slices.Equal(first.Args, []string{"scripts/test"}) || !slices.Equal(last.Args, []string{"scripts/rollout"}) {
		t.Errorf("the build goes from %v to %v, want from the tests to the rollout", first.Args, last.Args)
	}
	const images = "southamerica-east1-docker.pkg.dev/acme-risk/ftid/"
	var got []string
	for _, step := range steps {
		if len(step.WaitFor) > 0 || step.AllowFailure || len(step.AllowExitCodes) > 0 {
			t.Errorf("step %s could let a release go on after a failure", step.Id)
		}
		if strings.HasSuffix(step.Name, "/docker") {
			got = append(got, strings.Join(step.Args, " "))
		}
	}
	want := []string{
		"build --file=infra/Dockerfile --target=function --tag=" + images + "function:build-1 .",
		"build --file=infra/Dockerfile --target=ftid --tag=" + images + "ftid:build-1 .",
		"build --file=infra/Dockerfile --target=worker --tag=" + images + "worker:build-1 .",
		"build --file=infra/Dockerfile --target=console --tag=" + images + "console:build-1 .",
		"push " + images + "function:build-1",
		"push " + images + "ftid:build-1",
		"push " + images + "worker:build-1",
		"push " + images + "console:build-1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for _, image := range []string{"function", "ftid", "worker", "console"} {
		setting := strings.ToUpper(image) + "_IMAGE=" + images + image + ":build-1"
		if !slices.Contains(last.Env, setting) {
			t.Errorf("the rollout lacks %s", setting)
		}
	}
}

func TestBuildWaitsForAMigrationAsLongAsItMay(t *testing.T) {
	if got := loadBuild(t).GetTimeout().AsDuration(); got != 24*time.Hour {
		t.Errorf("the build ends after %v, want Cloud Build's limit of 24 hours", got)
	}
}

func TestImagesUseTheModulesGo(t *testing.T) {
	want := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "../go.mod"))[1]
	for _, path := range []string{"../cloudbuild.yaml", "Dockerfile"} {
		images := regexp.MustCompile(`golang:(\S+)`).FindAllStringSubmatch(read(t, path), -1)
		if len(images) == 0 || slices.ContainsFunc(images, func(image []string) bool { return image[1] != want }) {
			t.Errorf("%s builds with %v, want golang:%s", path, images, want)
		}
	}
}

// No mock can show this: it takes a change made outside Terraform.
func TestTerraformLeavesImagesAndTrafficToThePipeline(t *testing.T) {
	for path, fields := range map[string][]string{
		"modules/service/main.tf":    {"template[0].containers[0].image", "traffic"},
		"modules/worker/main.tf":     {"template[0].containers[0].image", "traffic"},
		"modules/service/migrate.tf": {"template[0].template[0].containers[0].image"},
	} {
		_, rest, _ := strings.Cut(read(t, path), "ignore_changes = [")
		ignored, _, _ := strings.Cut(rest, "]\n")
		for _, field := range fields {
			if !slices.Contains(strings.Split(ignored, ", "), field) {
				t.Errorf("%s does not ignore changes to %s", path, field)
			}
		}
	}
}

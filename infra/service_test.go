package infra_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/caarlos0/env/v11"
	"github.com/google/go-cmp/cmp"

	"fingertrackid.dev/ftid/function"
	"fingertrackid.dev/ftid/internal/api"
	"fingertrackid.dev/ftid/internal/config"
	"fingertrackid.dev/ftid/internal/evidence"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestTerraformSetsWhatTheFunctionReads(t *testing.T) {
	fields, err := env.GetFieldParams(&config.Service{})
	check(t, err)
	for _, telemetry := range []string{"false", "true"} {
		service := loadModule(t, "service", `{"project_id": "acme-risk", "telemetry": `+telemetry+`,
			"database": {"instance": "ftid-spanner", "name": "ftid"},
			"secrets": {"prefix": "projects/acme-risk/secrets/ftid"}}`)
		// The migration job gets the first, and the function the second.
		for _, name := range []string{"settings", "function_environment"} {
			var environment []string
			for key, value := range localValue[map[string]string](service, name) {
				environment = append(environment, key+"="+value)
				if key != "FUNCTION_TARGET" &&
					!slices.ContainsFunc(fields, func(f env.FieldParams) bool { return f.Key == key }) {
					t.Errorf("%s has %s, which nothing reads", name, key)
				}
			}
			settings, err := config.Load(environment)
			if err != nil || settings.EmulatorHost != "" {
				t.Errorf("%s is no production configuration: %v", name, err)
			}
			if name == "function_environment" && ((settings.OTLPEndpoint != "") != (telemetry == "true") ||
				!slices.Contains(environment, "FUNCTION_TARGET="+function.Name)) {
				t.Errorf("with telemetry = %s, the function gets %v", telemetry, environment)
			}
		}
	}
}

func TestCloudRunAdmitsAllThatAnInstanceQueues(t *testing.T) {
	service := loadModule(t, "service", "{}")
	places, admitted := localValue[int](service, "max_in_flight"), localValue[int](service, "concurrency")
	if needed := api.Concurrency(places); admitted < needed || admitted > 1000 {
		t.Errorf("%d places need a concurrency from %d to Cloud Run's 1000, not %d", places, needed, admitted)
	}
}

func TestEveryModuleWaitsForTheAPIs(t *testing.T) {
	modules := 0
	for _, block := range loadModule(t, "..", "{}").blocks {
		if block.Type != "module" {
			continue
		}
		if modules++; block.Body.Attributes["depends_on"] == nil {
			t.Errorf("the module %s does not wait", block.Labels[0])
		}
	}
	if modules == 0 {
		t.Error("found no module")
	}
}

// A mock provider would accept the grant in any order.
func TestTheProxysAgentIsMadeBeforeItGetsARole(t *testing.T) {
	grant := []string{"google_cloud_run_v2_service_iam_member", "proxy"}
	awaited := loadModule(t, "console", "{}").attribute("depends_on", "resource", grant...).Variables()
	if len(awaited) != 1 || awaited[0].RootName() != "google_workload_identity_service_agent" {
		t.Errorf("the grant waits for %v", awaited)
	}
}

func TestStartupProbeAsksARoute(t *testing.T) {
	path := localValue[string](loadModule(t, "service", "{}"), "health_path")
	if !slices.Contains(api.Routes(), api.Route{Method: "GET", Path: path}) {
		t.Errorf("GET %s is no private route", path)
	}
}

func TestTerraformNamesTheSecretsAsTheCodeDoes(t *testing.T) {
	module := loadModule(t, "secrets", "{}")
	if diff := cmp.Diff([]string{secrets.SealingKey, secrets.Canary}, localValue[[]string](module, "own")); diff != "" {
		t.Error(diff)
	}
	if got, want := localValue[string](module, "credential_prefix"), secrets.Credential(""); got != want {
		t.Errorf("IAM matches credentials by %q, and the code names them %q", got, want)
	}
	if got, want := localValue[string](module, "webhook_prefix"), secrets.Webhook(""); got != want {
		t.Errorf("IAM matches webhook secrets by %q, and the code names them %q", got, want)
	}
}

func TestBalancerOverwritesEveryEdgeHeader(t *testing.T) {
	headers := localValue[map[string]string](loadModule(t, "load-balancer", "{}"), "edge_headers")
	diff := cmp.Diff(slices.Sorted(slices.Values(evidence.EdgeHeaders)), slices.Sorted(maps.Keys(headers)))
	if diff != "" {
		t.Error(diff)
	}
}

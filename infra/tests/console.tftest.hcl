mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id = "acme-risk"
  region     = "southamerica-east1"
  name       = "ftid"
  domain     = "risk.example.com"
  users      = ["group:fraud@example.com"]
  deployer   = "serviceAccount:ftid-deployer@acme-risk.iam.gserviceaccount.com"
  database   = { instance = "ftid-spanner", name = "ftid", data_role = "projects/acme-risk/roles/ftid_spanner_data" }
}

run "console" {
  module {
    source = "./modules/console"
  }

  override_data {
    target = data.google_project.this
    values = { number = "123456" }
  }

  assert {
    condition     = google_cloud_run_v2_service.console.iap_enabled && google_cloud_run_v2_service.console.invoker_iam_disabled != true
    error_message = "Nothing may reach the console but through the proxy."
  }

  assert {
    condition     = google_cloud_run_v2_service_iam_member.proxy.member == "serviceAccount:service-123456@gcp-sa-iap.iam.gserviceaccount.com"
    error_message = "The proxy's service agent must be able to invoke the console."
  }

  assert {
    condition = (
      google_workload_identity_service_agent.iap.parent ==
      "projects/123456/locations/global/serviceProducers/iap.googleapis.com"
    )
    error_message = "The proxy's service agent must be made, in the project that the grant names."
  }

  assert {
    condition = { for env in google_cloud_run_v2_service.console.template[0].containers[0].env : env.name => env.value } == {
      FTID_SPANNER_DATABASE = "projects/acme-risk/instances/ftid-spanner/databases/ftid"
      FTID_CONSOLE_AUDIENCE = "/projects/123456/locations/southamerica-east1/services/ftid-console"
    }
    error_message = "The console needs its database and its audience, and is told of no secret."
  }

  assert {
    condition     = google_spanner_database_iam_member.console.role == var.database.data_role
    error_message = "The console changes rows, not the schema."
  }

  assert {
    condition     = keys(google_iap_web_cloud_run_service_iam_member.users) == ["group:fraud@example.com"]
    error_message = "The proxy must let in the given users and nobody else."
  }
}

run "everyone" {
  command = plan

  module {
    source = "./modules/console"
  }

  variables {
    users = ["allAuthenticatedUsers"]
  }

  expect_failures = [var.users]
}

run "off_without_users" {
  command = plan

  assert {
    condition     = length(module.console) == 0 && output.console_url == null
    error_message = "There must be no console until it is given users."
  }
}

run "on_with_users" {
  command = plan

  variables {
    console_users = ["user:ana@example.com"]
  }

  assert {
    condition     = length(module.console) == 1
    error_message = "One user must turn the console on."
  }
}

mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id          = "acme-risk"
  region              = "southamerica-east1"
  name                = "ftid"
  min_instances       = 2
  max_instances       = 20
  telemetry           = false
  deletion_protection = true
  database            = { instance = "ftid-spanner", name = "ftid", data_role = "projects/acme-risk/roles/ftid_spanner_data" }
  secrets = {
    prefix               = "projects/acme-risk/secrets/ftid"
    own                  = { sealing-key = "ftid-sealing-key", canary = "ftid-canary" }
    credential_condition = "only credentials"
  }
}

override_resource {
  target = google_service_account.function
  values = { email = "function@example.com", member = "serviceAccount:function@example.com" }
}

override_resource {
  target = google_service_account.migrator
  values = { email = "migrator@example.com", member = "serviceAccount:migrator@example.com" }
}

run "service" {
  module {
    source = "./modules/service"
  }

  assert {
    condition     = google_cloud_run_v2_service.function.ingress == "INGRESS_TRAFFIC_INTERNAL_LOAD_BALANCER" && google_cloud_run_v2_service.function.default_uri_disabled && google_cloud_run_v2_service.function.invoker_iam_disabled
    error_message = "The load balancer must be a way in, and the only one."
  }

  assert {
    condition     = google_cloud_run_v2_service.function.template[0].containers[0].startup_probe[0].http_get[0].path == "/health"
    error_message = "An instance must warm up before it serves."
  }

  assert {
    condition     = google_cloud_run_v2_service.function.scaling[0].min_instance_count == 2 && google_cloud_run_v2_service.function.template[0].max_instance_request_concurrency == local.concurrency
    error_message = "The sizing in docs/deploy.md rests on these."
  }

  assert {
    condition     = !google_cloud_run_v2_service.function.template[0].containers[0].resources[0].cpu_idle
    error_message = "Rollbacks and leases need the CPU after the answer."
  }

  assert {
    condition     = google_cloud_run_v2_service.function.template[0].containers[0].startup_probe[0].period_seconds == 1
    error_message = "A cold start waits for the next probe."
  }

  assert {
    condition     = length(google_cloud_run_v2_service.function.template[0].containers) == 1 && length(google_project_iam_member.function_telemetry) == 0
    error_message = "Telemetry is off unless asked for."
  }

  assert {
    condition     = toset([for env in google_cloud_run_v2_service.function.template[0].containers[0].env : env.name]) == toset(["FUNCTION_TARGET", "FTID_MAX_IN_FLIGHT", "FTID_SPANNER_DATABASE", "FTID_SECRET_PREFIX"])
    error_message = "The function must get its settings and no others."
  }

  assert {
    condition     = endswith(google_cloud_run_v2_service.function.template[0].containers[0].image, "/cloudrun/container/hello")
    error_message = "The first apply must not need an image of ours."
  }

  assert {
    condition = alltrue([
      for task in google_cloud_run_v2_job.migrate.template[0].template :
      task.timeout == "86400s" && task.max_retries > 0
    ])
    error_message = "The service is down during a conversion, so the job must go on until it has finished."
  }
}

run "least_privilege" {
  module {
    source = "./modules/service"
  }

  assert {
    condition     = google_cloud_run_v2_service.function.template[0].service_account == "function@example.com" && google_cloud_run_v2_job.migrate.template[0].template[0].service_account == "migrator@example.com"
    error_message = "Each job has its own account."
  }

  assert {
    condition     = google_spanner_database_iam_member.function.role == var.database.data_role && google_spanner_database_iam_member.function.member == "serviceAccount:function@example.com"
    error_message = "The function may use rows, not the schema."
  }

  assert {
    condition     = google_spanner_database_iam_member.migrator.member == "serviceAccount:migrator@example.com"
    error_message = "Only the migrator changes the schema."
  }

  assert {
    condition     = google_spanner_database_iam_member.migrator.role == "roles/spanner.databaseUser"
    error_message = "A conversion changes tables, follows operations and runs partitioned DML."
  }

  assert {
    condition     = google_project_iam_member.function_credentials.condition[0].expression == "only credentials"
    error_message = "The function must not read the project's other secrets."
  }

  assert {
    condition     = toset([for grant in google_secret_manager_secret_iam_member.function : "${grant.secret_id} ${grant.role}"]) == toset(["ftid-canary roles/secretmanager.secretAccessor", "ftid-sealing-key roles/secretmanager.secretAccessor"])
    error_message = "The function reads its two secrets and changes neither."
  }

  assert {
    condition     = toset([for grant in google_secret_manager_secret_iam_member.migrator : grant.role]) == toset(["roles/secretmanager.viewer", "roles/secretmanager.secretVersionAdder"])
    error_message = "The migrator seeds secrets and reads none."
  }
}

run "telemetry" {
  module {
    source = "./modules/service"
  }

  variables {
    telemetry = true
  }

  assert {
    condition     = [for container in google_cloud_run_v2_service.function.template[0].containers : container.name] == ["function", "collector"]
    error_message = "The function comes first: that is the image that Terraform leaves alone."
  }

  assert {
    condition     = contains([for env in google_cloud_run_v2_service.function.template[0].containers[0].env : env.value], "http://${yamldecode(one(google_cloud_run_v2_service.function.template[0].containers[1].env).value).receivers.otlp.protocols.grpc.endpoint}")
    error_message = "The function must export to where the collector listens."
  }

  assert {
    condition     = !anytrue([for container in google_cloud_run_v2_service.function.template[0].containers : container.resources[0].cpu_idle])
    error_message = "The collector exports between requests."
  }
}

run "fewer_than_the_minimum" {
  command = plan

  module {
    source = "./modules/service"
  }

  variables {
    max_instances = 1
  }

  expect_failures = [var.max_instances]
}

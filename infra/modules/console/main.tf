data "google_project" "this" {
  project_id = var.project_id
}

resource "google_project_service" "iap" {
  project            = var.project_id
  service            = "iap.googleapis.com"
  disable_on_destroy = false
}

resource "google_project_service" "workload_identity" {
  project            = var.project_id
  service            = "workloadidentity.googleapis.com"
  disable_on_destroy = false
}

# Google makes the proxy's service agent only on first use, and no role can be granted to it before.
resource "google_workload_identity_service_agent" "iap" {
  depends_on = [google_project_service.iap, google_project_service.workload_identity]

  parent = "projects/${data.google_project.this.number}/locations/global/serviceProducers/iap.googleapis.com"
}

locals {
  service = "${var.name}-console"
  environment = {
    FTID_SPANNER_DATABASE = "projects/${var.project_id}/instances/${var.database.instance}/databases/${var.database.name}"
    FTID_CONSOLE_AUDIENCE = "/projects/${data.google_project.this.number}/locations/${var.region}/services/${local.service}"
  }
}

resource "google_cloud_run_v2_service" "console" {
  depends_on = [google_workload_identity_service_agent.iap]

  project  = var.project_id
  location = var.region
  name     = local.service
  # It holds no data, and taking away its last user must be able to remove it.
  deletion_protection = false

  # The proxy stands in front of every way in, and only the proxy may invoke the service.
  ingress     = "INGRESS_TRAFFIC_ALL"
  iap_enabled = true

  template {
    service_account                  = google_service_account.console.email
    timeout                          = "60s"
    max_instance_request_concurrency = 20

    # Two instances bound what a busy console can ask of the database.
    scaling {
      max_instance_count = 2
    }

    containers {
      name = "console"
      # Google's sample stands in until the next release.
      image = "us-docker.pkg.dev/cloudrun/container/hello"

      ports {
        container_port = 8080
      }

      dynamic "env" {
        for_each = local.environment
        content {
          name  = env.key
          value = env.value
        }
      }

      resources {
        limits            = { cpu = "1", memory = "512Mi" }
        startup_cpu_boost = true
        # The overview goes on counting after its page has been sent.
        cpu_idle = false
      }
    }
  }

  # The pipeline owns the image, and gcloud stamps the rest.
  lifecycle {
    ignore_changes = [template[0].containers[0].image, client, client_version, template[0].labels]
  }
}

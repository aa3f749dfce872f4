resource "google_cloud_run_v2_job" "migrate" {
  project             = var.project_id
  location            = var.region
  name                = "${var.name}-migrate"
  deletion_protection = false

  template {
    task_count = 1

    template {
      service_account = google_service_account.migrator.email
      # Converting a large database takes hours. The timeout is for one attempt, and the next resumes.
      timeout     = "86400s"
      max_retries = 5

      containers {
        image = "us-docker.pkg.dev/cloudrun/container/job"
        args  = ["migrate"]

        dynamic "env" {
          for_each = local.settings
          content {
            name  = env.key
            value = env.value
          }
        }
      }
    }
  }

  lifecycle {
    ignore_changes = [template[0].template[0].containers[0].image, client, client_version, template[0].labels]
  }
}

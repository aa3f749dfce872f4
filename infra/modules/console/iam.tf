# This account gets rows and nothing else. In particular it has no role in Secret Manager.
resource "google_service_account" "console" {
  project      = var.project_id
  account_id   = local.service
  display_name = "${var.name}: serves the console"
}

resource "google_spanner_database_iam_member" "console" {
  project  = var.project_id
  instance = var.database.instance
  database = var.database.name
  role     = var.database.data_role
  member   = google_service_account.console.member
}

resource "google_cloud_run_v2_service_iam_member" "proxy" {
  depends_on = [google_workload_identity_service_agent.iap]

  project  = var.project_id
  location = var.region
  name     = google_cloud_run_v2_service.console.name
  role     = "roles/run.invoker"
  member   = "serviceAccount:service-${data.google_project.this.number}@gcp-sa-iap.iam.gserviceaccount.com"
}

resource "google_iap_web_cloud_run_service_iam_member" "users" {
  for_each = var.users

  project                = var.project_id
  location               = var.region
  cloud_run_service_name = google_cloud_run_v2_service.console.name
  role                   = "roles/iap.httpsResourceAccessor"
  member                 = each.key
}

resource "google_cloud_run_v2_service_iam_member" "deployer" {
  project  = var.project_id
  location = var.region
  name     = google_cloud_run_v2_service.console.name
  role     = "roles/run.developer"
  member   = var.deployer
}

resource "google_service_account_iam_member" "deployer" {
  service_account_id = google_service_account.console.name
  role               = "roles/iam.serviceAccountUser"
  member             = var.deployer
}

resource "google_service_account" "function" {
  project      = var.project_id
  account_id   = "${var.name}-function"
  display_name = "${var.name}: serves requests"
}

resource "google_spanner_database_iam_member" "function" {
  project  = var.project_id
  instance = var.database.instance
  database = var.database.name
  role     = var.database.data_role
  member   = google_service_account.function.member
}

resource "google_secret_manager_secret_iam_member" "function" {
  for_each = var.secrets.own

  project   = var.project_id
  secret_id = each.value
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.function.member
}

# Operators create credentials' secrets later, so they are matched by name.
resource "google_project_iam_member" "function_credentials" {
  project = var.project_id
  role    = "roles/secretmanager.secretAccessor"
  member  = google_service_account.function.member

  condition {
    title      = "${var.name} credentials"
    expression = var.secrets.credential_condition
  }
}

resource "google_project_iam_member" "function_telemetry" {
  for_each = toset(var.telemetry ? ["roles/cloudtrace.agent", "roles/monitoring.metricWriter"] : [])

  project = var.project_id
  role    = each.key
  member  = google_service_account.function.member
}

resource "google_service_account" "migrator" {
  project      = var.project_id
  account_id   = "${var.name}-migrator"
  display_name = "${var.name}: changes the schema"
}

# Beyond rows, this role changes the schema, follows the database's operations and runs partitioned DML.
resource "google_spanner_database_iam_member" "migrator" {
  project  = var.project_id
  instance = var.database.instance
  database = var.database.name
  role     = "roles/spanner.databaseUser"
  member   = google_service_account.migrator.member
}

# Enough to give an empty secret its first version. Neither role reads a value.
resource "google_secret_manager_secret_iam_member" "migrator" {
  for_each = {
    for pair in setproduct(keys(var.secrets.own), ["viewer", "secretVersionAdder"]) : join(" ", pair) => pair
  }

  project   = var.project_id
  secret_id = var.secrets.own[each.value[0]]
  role      = "roles/secretmanager.${each.value[1]}"
  member    = google_service_account.migrator.member
}

# Tests, builds and releases the service. `terraform -chdir=infra output -raw deploy_command`
# prints the command that runs this, and docs/deploy.md explains it.
substitutions:
  _NAME: ftid
  _IMAGES: ${_REGION}-docker.pkg.dev/${PROJECT_ID}/${_NAME}

steps:
  # The tests fetch the emulator version that internal/dev/emulator pins, on which they are known to pass.
  - id: test
    name: golang:1.26
    entrypoint: bash
    args: [scripts/test]

  - id: build-check
    name: golang:1.26
    env: [CGO_ENABLED=0]
    entrypoint: go
    args: [build, -o, .tools/ftid, ./scripts/ftid]

  - id: build-function
    name: gcr.io/cloud-builders/docker
    args: [build, --file=infra/Dockerfile, --target=function, "--tag=${_IMAGES}/function:${BUILD_ID}", .]

  - id: build-ftid
    name: gcr.io/cloud-builders/docker
    args: [build, --file=infra/Dockerfile, --target=ftid, "--tag=${_IMAGES}/ftid:${BUILD_ID}", .]

  - id: build-worker
    name: gcr.io/cloud-builders/docker
    args: [build, --file=infra/Dockerfile, --target=worker, "--tag=${_IMAGES}/worker:${BUILD_ID}", .]

  - id: build-console
    name: gcr.io/cloud-builders/docker
    args: [build, --file=infra/Dockerfile, --target=console, "--tag=${_IMAGES}/console:${BUILD_ID}", .]

  # `images:` would push only after the last step, which needs them.
  - id: push-function
    name: gcr.io/cloud-builders/docker
    args: [push, "${_IMAGES}/function:${BUILD_ID}"]

  - id: push-ftid
    name: gcr.io/cloud-builders/docker
    args: [push, "${_IMAGES}/ftid:${BUILD_ID}"]

  - id: push-worker
    name: gcr.io/cloud-builders/docker
    args: [push, "${_IMAGES}/worker:${BUILD_ID}"]

  - id: push-console
    name: gcr.io/cloud-builders/docker
    args: [push, "${_IMAGES}/console:${BUILD_ID}"]

  # One step, because Cloud Build runs no further step after a failed one, a rollback included.
  - id: rollout
    name: gcr.io/google.com/cloudsdktool/google-cloud-cli:slim
    env:
      - PROJECT=${PROJECT_ID}
      - REGION=${_REGION}
      - NAME=${_NAME}
      - URL=https://${_DOMAIN}
      - FUNCTION_IMAGE=${_IMAGES}/function:${BUILD_ID}
      - FTID_IMAGE=${_IMAGES}/ftid:${BUILD_ID}
      - WORKER_IMAGE=${_IMAGES}/worker:${BUILD_ID}
      - CONSOLE_IMAGE=${_IMAGES}/console:${BUILD_ID}
      - FTID=.tools/ftid
    entrypoint: bash
    args: [scripts/rollout]

# The most that Cloud Build allows. The rollout waits for the migration, which can take hours.
timeout: 86400s

options:
  dynamicSubstitutions: true
  # A build that has its own service account cannot use the default log bucket.
  logging: CLOUD_LOGGING_ONLY
  machineType: E2_HIGHCPU_8

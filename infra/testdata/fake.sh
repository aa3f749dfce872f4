#!/usr/bin/env bash
# Plays gcloud, curl, sleep and ftid for scripts/rollout. Each call that it knows is an event.
# Events go to $EVENTS, and those named in $FAIL fail. Any other call is an error.
set -euo pipefail

event() {
  echo "$1" >>"$EVENTS"
  [[ ",$FAIL," != *",$1,"* ]]
}

where="--project=acme-risk --region=southamerica-east1 --quiet"
case "${0##*/} $*" in
  "gcloud run services describe ftid $where --flatten=status.traffic "*) printf '%b\n' "$TRAFFIC" ;;
  "gcloud run services describe ftid $where "*latestCreatedRevisionName*) echo new ;;
  "gcloud run revisions describe old $where "*) echo "$OLD_IMAGE" ;;
  "gcloud secrets versions list ftid-check --project=acme-risk "*) echo "${CREDENTIAL:+1}" ;;
  "gcloud secrets versions access latest --secret=ftid-check --project=acme-risk") echo "$CREDENTIAL" ;;
  "gcloud run jobs update ftid-migrate $where --image=$FTID_IMAGE") event job ;;
  "gcloud run jobs execute ftid-migrate $where --wait") event migrate ;;
  "gcloud run services update ftid $where --no-traffic --container=function --image=$FUNCTION_IMAGE") event deploy ;;
  "gcloud run services update-traffic ftid $where --to-revisions="*=100) event "to-${8:15:3}" ;;
  "gcloud run services update-traffic ftid $where --to-latest") event to-latest ;;
  "gcloud run services update ftid-worker $where --image=$WORKER_IMAGE") event worker ;;
  "gcloud run services describe ftid-console $where "*) [[ -n ${CONSOLE:-} ]] ;;
  "gcloud run services update ftid-console $where --container=console --image=$CONSOLE_IMAGE") event console ;;
  "curl "*" https://risk.example.com/v1/collector.js") event reach ;;
  "ftid assess --subject ftid-check --url https://risk.example.com")
    [[ $FTID_KEY_ID:$FTID_SECRET == "$CREDENTIAL" ]]
    event ask-old
    ;;
  "ftid check --url https://risk.example.com")
    [[ $FTID_KEY_ID:$FTID_SECRET == "$CREDENTIAL" ]]
    if [[ $(<"$EVENTS") == *check* ]]; then event recheck; else event check; fi
    ;;
  "sleep "*) ;;
  *)
    event "unexpected: ${0##*/} $*"
    exit 1
    ;;
esac

# The model points-1, which scores nothing new. For each code, the first line that holds gives its
# points, but no fewer than its `least`. Stored assessments name this model, so it never changes.
- {code: DESTINATION_FLAGGED, when: destination_flagged, points: -100}
- {code: DEVICE_FLAGGED, when: device_flagged, points: -80}
- {code: AUTOMATION_DETECTED, when: automation, points: -45}
- {code: SESSION_DEVICE_CHANGED, when: session_device_changed, points: -45}
- code: DEVICE_SHARED
  when: device_other_subjects >= 5
  points: -2 * (device_other_subjects + device_new_subjects_24h)
  least: -45

- code: HIGH_VELOCITY
  when: >-
    known_device && (device_challenged || device_age_hours >= 24) && event_type == "LOGIN" && failed_logins_1h >= 5
  points: "3 * failed_logins_1h < 2 * events_10m - 10 ? 10 - 2 * events_10m : -3 * failed_logins_1h"
  least: -25
- code: HIGH_VELOCITY
  when: event_type != "TRADE" && events_10m >= 10 && (failed_logins_1h < 5 || 3 * failed_logins_1h < 2 * events_10m - 10)
  points: 10 - 2 * events_10m
  least: -45
- {code: HIGH_VELOCITY, when: failed_logins_1h >= 5, points: -3 * failed_logins_1h, least: -45}
- {code: HIGH_VELOCITY, when: event_type == "TRADE" && events_10m >= 300, points: -10}

- {code: NO_HISTORY, when: "!has_history", points: -5}
- {code: KNOWN_DEVICE, when: has_history && known_device && device_fingerprint_changed && new_network, points: 4}
- {code: KNOWN_DEVICE, when: has_history && known_device && (device_challenged || device_age_hours >= 24), points: 20}
- {code: KNOWN_DEVICE, when: has_history && known_device, points: 15}
- {code: NEW_DEVICE, when: has_history && !known_device && new_device, points: "known_fingerprint ? -22 : -25"}
- {code: NO_DEVICE_ID, when: has_history && !known_device && !new_device && has_token && !from_log, points: -14}

- {code: NEW_BROWSER, when: device_browser_changed, points: -35}
- {code: NEW_BROWSER, when: device_fingerprint_changed && new_network && !new_user_agent, points: -10}
- {code: NEW_BROWSER, when: known_device, points: 0}
- {code: NEW_BROWSER, when: new_browser && new_device, points: "known_address ? -2 : -8"}
- {code: NEW_BROWSER, when: new_browser, points: -15}
- {code: NEW_BROWSER, when: new_locale, points: -5}
- {code: NEW_BROWSER, when: new_user_agent || new_tls_client, points: -2}

- code: KNOWN_NETWORK
  when: has_history && (known_address || known_block || known_provider)
  points: "known_address ? 10 : known_block ? 6 : 3"
- code: NEW_NETWORK
  when: has_history && new_network && !(known_address || known_block || known_provider)
  points: "known_device || new_device ? -8 : -12"
- {code: NEW_COUNTRY, when: new_country, points: "known_device || new_device ? -12 : -20"}
- code: IMPOSSIBLE_TRAVEL
  when: impossible_travel
  points: "known_address || known_block ? -8 : known_device && !known_provider ? -25 : -20"

- {code: UNUSUAL_AMOUNT, when: usual_amount > 0 && amount / usual_amount > 100, points: -45}
- code: UNUSUAL_AMOUNT
  when: usual_amount > 0 && amount / usual_amount > 3
  points: '(event_type == "TRADE" ? -12 : -32) - int(amount / usual_amount - 3.0)'
  least: -45
- {code: UNUSUAL_AMOUNT, when: usual_amount_24h > 0 && amount_24h / usual_amount_24h > 100, points: -45}
- code: UNUSUAL_AMOUNT
  when: usual_amount_24h > 0 && amount_24h / usual_amount_24h > 3
  points: '(event_type == "TRADE" ? -12 : -32) - int(amount_24h / usual_amount_24h - 3.0)'
  least: -45
- code: NEW_DESTINATION
  when: new_destination
  points: "known_device && (device_challenged || device_age_hours >= 24) || !has_history ? -12 : -28"
- code: NEW_ASSET
  when: new_asset && has_history && event_type == "WITHDRAWAL"
  points: "device_challenged ? -8 : -20"

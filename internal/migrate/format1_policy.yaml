# The default policy. Whatever a policy leaves out keeps the value shown here.

# A trust score runs from 0 to 100, and higher is safer. The strictest action whose
# threshold the score is below applies; 0 turns an action off, and 101 always takes it.
thresholds:
  LOGIN:      {challenge_below: 60, review_below: 0, deny_below: 0}
  WITHDRAWAL: {challenge_below: 70, review_below: 25, deny_below: 0}
  TRADE:      {challenge_below: 60, review_below: 15, deny_below: 0}

# The action when there is no score: a null token, too little evidence, or a failure.
null_score:
  LOGIN: CHALLENGE
  WITHDRAWAL: CHALLENGE
  TRADE: CHALLENGE

# The first rule whose CEL condition holds sets the action, in place of the above.
rules:
#  - name: large-to-new-destination
#    when: amount > 50000 && new_destination
#    action: REVIEW

# The mildest action in each case, whatever the score and the rules say. ALLOW turns one off.
safeguards:
  flagged_destination: DENY
  flagged_device: REVIEW
  # The subject has no trusted withdrawal, and this device has passed no challenge.
  first_withdrawal: CHALLENGE
  # The device has been trusted for under 24 hours, and has passed no challenge.
  new_destination_on_unproven_device: CHALLENGE

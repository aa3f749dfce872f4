package store

import (
	"context"
	"time"

	"cloud.google.com/go/spanner"
)

// Claim says who is working on a review case, until it expires.
type Claim struct {
	ApplicationID string
	AssessmentKey []byte
	Holder        string
	ExpiresAt     time.Time
}

func (Claim) table() string { return "ReviewClaims" }

// Claims reads those of the cases' claims that exist, expired ones included.
func (r Reader) Claims(ctx context.Context, application string, assessments ...[]byte) ([]Claim, error) {
	if len(assessments) == 0 {
		return nil, nil
	}
	keys := make([]spanner.Key, len(assessments))
	for i, key := range assessments {
		keys[i] = spanner.Key{application, key}
	}
	return readRows[Claim](ctx, r, spanner.KeySetFromKeys(keys...), exclusiveIn(r))
}

// PutClaim writes a claim over any on the same case.
func (t *Txn) PutClaim(c Claim) { t.put(c) }

// DeleteClaim removes a case's claim, if it has one.
func (t *Txn) DeleteClaim(application string, assessment []byte) {
	remove[Claim](t, spanner.Key{application, assessment})
}

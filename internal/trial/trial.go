package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"fingertrackid.dev/ftid/internal/assessment"
	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/policy"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/tenancy"
)

// MaxLimit is the most events that one trial reads.
const MaxLimit = 5_000_000

// Period chooses the events with From <= time < Until that have not expired by Now.
type Period struct {
	From  time.Time
	Until time.Time
	Now   time.Time
	// Limit is the most events to read, newest first.
	Limit int
}

// Try replays a period's snapshots through a draft policy. Each is scored by the model that scored
// it then, so that only the policy differs.
func Try(ctx context.Context, s *store.Store, app store.Application, p Period, draft *policy.Policy) (Report, error) {
	models := tenancy.NewModels(s.Reader, app.ApplicationID)
	report := Report{Candidate: "the draft"}
	err := report.walk(ctx, s, app, p, func(r *assessment.Record) (*assessment.Shadow, error) {
		model, err := models.Named(ctx, r.Assessment.ModelVersion)
		switch {
		case errors.Is(err, store.ErrNotFound) || r.Assessment.Status == risk.Failed: // its snapshot may be partial
			return nil, nil
		case err != nil:
			return nil, err
		}
		v := engine.Judge{Model: model, Policy: draft}.Decide(&r.Features)
		return &assessment.Shadow{TrustScore: v.Score, Action: v.Action, Rule: v.Rule}, nil
	})
	return report, err
}

// Compare sets the answers that were given beside those that the application's shadow stored with
// them. If it has none now, it takes the latest shadow of the period.
func Compare(ctx context.Context, s *store.Store, app store.Application, p Period) (Report, error) {
	const name = "policy %s and model %s"
	var report Report
	if model, policy, ok := tenancy.ShadowVersions(app); ok {
		report.Candidate = fmt.Sprintf(name, tenancy.PolicyVersion(policy), tenancy.ModelVersion(model))
	}
	err := report.walk(ctx, s, app, p, func(r *assessment.Record) (*assessment.Shadow, error) {
		if r.Shadow == nil {
			return nil, nil
		}
		judge := fmt.Sprintf(name, r.Shadow.PolicyVersion, r.Shadow.ModelVersion)
		if report.Candidate == "" {
			report.Candidate = judge
		}
		if judge != report.Candidate {
			return nil, nil
		}
		return r.Shadow, nil
	})
	return report, err
}

// candidate gives its verdict on an assessment, or nil if it has none.
type candidate func(*assessment.Record) (*assessment.Shadow, error)

func (r *Report) walk(ctx context.Context, s *store.Store, app store.Application, p Period, judge candidate) error {
	switch {
	case p.Limit < 1 || p.Limit > MaxLimit:
		return fmt.Errorf("the limit is from 1 to %d", MaxLimit)
	case !p.From.Before(p.Until):
		return errors.New("the first day is after the last day")
	}
	r.From, r.Until = p.From, p.Until
	query := store.EventQuery{ApplicationID: app.ApplicationID, Now: p.Now, From: p.From, Until: p.Until}
	read, oldest := 0, p.From
	for row, err := range s.Snapshot().Events(ctx, query) {
		if err != nil {
			return fmt.Errorf("reading events: %w", err)
		}
		if read++; read > p.Limit {
			r.Truncated, r.From = true, oldest
			break
		}
		oldest = row.SeenAt
		if err := r.weigh(app, row, judge); err != nil {
			return err
		}
	}
	r.sort()
	return nil
}

func (r *Report) weigh(app store.Application, row store.Event, judge candidate) error {
	record, err := assessment.Decode(row)
	if err != nil || record.Backfilled {
		return err
	}
	other, err := judge(&record)
	if other == nil {
		r.Skipped++
		return err
	}
	given := &record.Assessment
	if record.Features.Version < risk.FeaturesVersion {
		r.Older++
	}
	if given.PolicyVersion != tenancy.PolicyVersion(app.PolicyVersion) {
		r.Earlier++
	}
	r.add(Example{
		AssessmentID: given.AssessmentID, At: row.SeenAt, Outcome: record.Outcome(),
		Shift:       Shift{EventType: given.EventType, From: given.Action, To: other.Action, Rule: other.Rule},
		ScoreBefore: given.TrustScore, ScoreAfter: other.TrustScore,
	})
	return nil
}

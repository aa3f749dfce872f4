package histories

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/anishathalye/porcupine"

	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// Revised is one revision of an assessment's action or outcome. The zero value is none.
type Revised struct {
	Revision int64
	Value    string
}

// Report is one attempt at feedback, as its client saw it.
type Report struct {
	Topic  Topic
	Sent   Revised
	Call   time.Duration
	Return time.Duration
	Answer Answer
	// Shown is what a 201 or a 200 said stands.
	Shown Revised
}

// Topic is what reports compete for: one kind of feedback on one assessment.
type Topic struct {
	AssessmentID string
	Kind         string
}

var feedbackValues = map[string][]string{
	"action":  {"CHALLENGE_PASSED", "CHALLENGE_FAILED", "BLOCKED"},
	"outcome": {"LEGITIMATE", "FRAUD"},
}

// report sends feedback from a pool so small that revisions collide.
func (r *run) report(random *rand.Rand, on testkit.Assessment) Report {
	caller, kind := r.clients[r.clientIDs[random.IntN(len(r.clientIDs))]], []string{"action", "outcome"}[random.IntN(2)]
	caller.URL = r.cluster.url(random.IntN(processes))
	sent := Revised{1 + random.Int64N(3), feedbackValues[kind][random.IntN(len(feedbackValues[kind]))]}

	report := Report{Topic: Topic{on.ID, kind}, Sent: sent, Call: time.Since(r.began)}
	reply := caller.Feedback(on, sent.Value, int(sent.Revision))
	report.Return, report.Answer = time.Since(r.began), answerOf(reply)
	if reply.Status == http.StatusCreated || reply.Status == http.StatusOK {
		if err := json.Unmarshal(reply.Body, &report.Shown); err != nil {
			r.t.Error(err)
		}
		report.Shown.Value, _ = reply.Doc()[kind].(string)
	}
	return report
}

// highestRevision models the feedback on one topic. Its state is what stands.
var highestRevision = porcupine.Model{
	Init: func() any { return Revised{} },
	Step: func(state, input, _ any) (bool, any) {
		standing := state.(Revised)
		if stored, final := input.(Revised); final {
			return stored == standing, standing
		}
		report, due := input.(Report), Repeated
		switch {
		case report.Sent.Revision > standing.Revision:
			due, standing = Created, report.Sent
		case report.Sent.Revision == standing.Revision && report.Sent != standing:
			due = Conflict
		}
		right := report.Answer == due && (due == Conflict || report.Shown == standing)
		return right || !report.Answer.Definite(), standing
	},
}

// CheckFeedback checks reports against what the tables held after the run.
func CheckFeedback(reports []Report, stored map[Topic]Revised) error {
	topics := map[Topic][]porcupine.Operation{}
	for topic := range stored {
		topics[topic] = nil
	}
	for _, report := range reports {
		step := porcupine.Operation{Input: report, Call: int64(report.Call), Return: int64(report.Return)}
		if !report.Answer.Definite() {
			step.Return = never
		}
		topics[report.Topic] = append(topics[report.Topic], step)
	}
	for topic, steps := range topics {
		steps = append(steps, porcupine.Operation{Input: stored[topic], Call: tablesRead, Return: tablesRead})
		if err := linearize(highestRevision, steps); err != nil {
			return fmt.Errorf("feedback on %v: %w\n%+v", topic, err, steps)
		}
	}
	return nil
}

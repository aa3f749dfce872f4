package faults

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/testing/testkit"
)

// fault is one way for one call to fail.
type fault struct {
	code  codes.Code // hung never answers
	after bool       // the call takes effect, and only its reply is lost
}

const hung = codes.DeadlineExceeded

var everyFault = []fault{
	{hung, false}, {hung, true}, {codes.Unavailable, false}, {codes.Unavailable, true},
	{codes.Aborted, false}, {codes.Aborted, true},
}

func (f fault) String() string {
	kind := strings.ToLower(f.code.String())
	if f.code == hung {
		kind = "hung"
	}
	if f.after {
		return kind + " after"
	}
	return kind + " before"
}

// injector names the calls that it sees, and fails the one called target.
type injector struct {
	target string
	fault  fault
	// answered ends a hang that the service has not given up on, once the client has its answer.
	answered chan struct{}

	mu   sync.Mutex
	seen []string
}

func (in *injector) tap(ctx context.Context, call testkit.Call, send func() error) error {
	if in.note(describe(call)) != in.target {
		return send()
	}
	if in.fault.after {
		_ = send() // the service never learns how it went
	}
	if in.fault.code == hung {
		select {
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		case <-in.answered:
		}
	}
	return status.Error(in.fault.code, "injected")
}

// note numbers the calls of one kind. Reads run side by side, so a place in the whole list would not do.
func (in *injector) note(kind string) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	name := kind
	for n := 2; slices.Contains(in.seen, name); n++ {
		name = fmt.Sprint(kind, " ", n)
	}
	in.seen = append(in.seen, name)
	return name
}

func (in *injector) calls() []string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.seen)
}

func (in *injector) struck() bool { return slices.Contains(in.calls(), in.target) }

const readTraces = "read Traces of kind %d and role %d"

var readSummary = fmt.Sprintf(readTraces, history.Subject, history.Summary)

func describe(call testkit.Call) string {
	switch r := call.Request.(type) {
	case *spannerpb.ReadRequest:
		if r.GetTable() == "Traces" {
			kind, role := testkit.TraceList(r)
			return fmt.Sprintf(readTraces, kind, role)
		}
		return strings.TrimSpace("read " + r.GetTable() + " " + r.GetIndex())
	case *spannerpb.CommitRequest:
		var written []string
		for _, m := range r.GetMutations() {
			written = append(written, m.GetInsert().GetTable()+m.GetUpdate().GetTable()+
				m.GetInsertOrUpdate().GetTable()+m.GetDelete().GetTable())
		}
		if len(written) == 0 {
			return "commit nothing"
		}
		if slices.Contains(written, "Events") {
			return "commit Events"
		}
		return "commit " + slices.Min(written)
	case *secretmanagerpb.AccessSecretVersionRequest:
		return "access " + strings.FieldsFunc(r.GetName(), func(c rune) bool { return c == '/' || c == '-' })[5]
	}
	return call.Method
}

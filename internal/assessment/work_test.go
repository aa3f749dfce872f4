package assessment

import (
	"context"
	"crypto/hmac"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"fingertrackid.dev/ftid/contracts"
	"fingertrackid.dev/ftid/contracts/signing"
	"fingertrackid.dev/ftid/internal/auth"
	"fingertrackid.dev/ftid/internal/document"
	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/evidence"
	"fingertrackid.dev/ftid/internal/history"
	"fingertrackid.dev/ftid/internal/pseudonym"
	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/secrets"
	"fingertrackid.dev/ftid/internal/store"
	"fingertrackid.dev/ftid/internal/stored"
	"fingertrackid.dev/ftid/internal/tenancy"
)

// encoding is a store with one stored summary. It decodes and encodes what the database's would.
type encoding struct{ summary []byte }

func (e *encoding) Range(_ context.Context, reads []history.Read) error {
	if e.summary == nil {
		return nil
	}
	list := store.TraceList{Role: int64(history.Summary)}
	summary, err := history.Decode(store.Trace{TraceList: list, Value: e.summary})
	reads[0].Found = []history.Trace{summary}
	return err
}

func (*encoding) Put(t history.Trace) {
	if t.Summary != nil {
		_, _ = proto.Marshal(t.Summary.Stored())
	} else if t.Kind == history.Subject { // the event's other traces share these bytes
		_, _ = proto.Marshal(t.Event.Stored())
	}
}

func (*encoding) Delete(history.Key) {}

// BenchmarkOwnWork is all that a scored withdrawal costs apart from HTTP and Spanner: verify, parse,
// validate, digest, open the token, score, and encode the response and every row.
func BenchmarkOwnWork(b *testing.B) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ctx, now, secret := b.Context(), time.Now(), []byte(secrets.Random())
	app := &tenancy.App{
		Application: store.Application{
			ApplicationID: uuid.NewString(), HistoryMillis: (90 * 24 * time.Hour).Milliseconds(),
		},
		Keys: pseudonym.New(secret),
	}
	scope := tenancy.Scope{App: app, Client: store.Client{ClientID: uuid.NewString()}}
	service := &Service{Sealer: evidence.Sealer{Key: func(context.Context, string, int64) (secrets.Secret, error) {
		return secrets.Secret{Version: 1, Value: secret}, nil
	}}}
	token, err := service.Sealer.Seal(ctx, app, risk.Withdrawal, risk.Evidence{
		DeviceID: "Vb0tq3Jx0m4Yc8hQ2s9LwA", Fingerprint: "9f2c4b7d1e6a8c3f5b0d2e4a6c8e0f1b",
		Address: netip.MustParseAddr("198.51.100.7"),
		ASN:     64500, Country: "BR", Location: &risk.Location{Lat: -23.55, Long: -46.63},
		JA4: "t13d1516h2_8daaf6152771_02713d6af862",
		UserAgent: "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) " +
			"Chrome/141.0.0.0 Safari/537.36",
		Timezone: "America/Sao_Paulo", Language: "pt-BR", Screen: "1920x1080",
	}, now.Add(time.Minute))
	must(err)
	body := fmt.Appendf(nil,
		`{"schema_version":"1","idempotency_key":%q,"external_event_id":"withdrawal:8841","event_type":"WITHDRAWAL",`+
			`"occurred_at":%q,"subject_ref":"user-1042","account_ref":"acct-77","session_ref":"sess-c91e",`+
			`"event_context_token":%q,`+
			`"event_data":{"amount":"1500.00","asset":"BRL","destination_ref":"pix-5b1f"},"deadline_ms":null}`,
		uuid.NewString(), now.Format(time.RFC3339), token)
	id := uuid.Must(uuid.NewV7()).String()
	header := signing.Envelope{KeyID: id, Route: "/v1/assessments", Timestamp: fmt.Sprint(now.Unix()),
		ExternalEventID: "withdrawal:8841", RequestID: id}.Header(secret, body)
	schema, err := document.Compile(contracts.AssessmentRequest)
	must(err)

	var summary []byte
	work := func() (*draft, Answer) {
		envelope, err := auth.ParseEnvelope("/v1/assessments", header)
		if must(err); !hmac.Equal(envelope.MAC(secret, body), envelope.Signature) {
			b.Fatal("wrong MAC")
		}
		doc, err := schema.Read(body)
		must(err)
		request, err := NewRequest(doc)
		must(err)
		opened, err := service.Sealer.Open(ctx, app, request.Type, request.Token, now)
		must(err)
		traces := &encoding{summary}
		d := newDraft(newOperation(scope, request, now), opened, &history.Keeper{Store: traces, Now: now})
		outcome, err := d.conclude(ctx, &store.Txn{}, engine.Default())
		must(err)
		return d, outcome
	}
	// The subject has ten trusted days behind them.
	first, _ := work()
	var subject risk.Subject
	for day := range 10 {
		past := first.kept.Sighting
		past.At = now.AddDate(0, 0, day-10)
		subject.Learn(&past, risk.Standing{Trust: risk.Challenged})
	}
	summary, err = proto.Marshal(&stored.Trace{Value: &stored.Trace_Summary{Summary: subject.Stored()}})
	must(err)

	b.ReportAllocs()
	for b.Loop() {
		if _, outcome := work(); outcome.Action != risk.Allow {
			b.Fatalf("got %s", outcome.Body)
		}
	}
}

package store

import (
	"encoding/base64"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"fingertrackid.dev/ftid/internal/stored"
)

// EncodeSpanner implements spanner.Encoder.
func (s OldSecrets) EncodeSpanner() (any, error) {
	return proto.Marshal(&stored.OldSecrets{Secrets: stored.Each(s, func(old OldSecret) *stored.OldSecrets_Secret {
		return &stored.OldSecrets_Secret{Version: old.Version, RetiresAt: timestamppb.New(old.RetiresAt)}
	})})
}

// DecodeSpanner implements spanner.Decoder.
func (s *OldSecrets) DecodeSpanner(column any) error {
	var m stored.OldSecrets
	err := decodeMessage(column, &m)
	*s = stored.Each(m.Secrets, func(m *stored.OldSecrets_Secret) OldSecret {
		return OldSecret{m.Version, m.RetiresAt.AsTime()}
	})
	return err
}

// EncodeSpanner implements spanner.Encoder.
func (t WebhookTest) EncodeSpanner() (any, error) {
	m := &stored.WebhookTest{MessageId: t.MessageID, Waiting: t.Waiting}
	if t.Attempt != nil {
		m.Attempt = t.Attempt.stored()
	}
	return proto.Marshal(m)
}

// DecodeSpanner implements spanner.Decoder.
func (t *WebhookTest) DecodeSpanner(column any) error {
	var m stored.WebhookTest
	err := decodeMessage(column, &m)
	if *t = (WebhookTest{MessageID: m.MessageId, Waiting: m.Waiting}); m.Attempt != nil {
		t.Attempt = new(attemptOf(m.Attempt))
	}
	return err
}

// EncodeSpanner implements spanner.Encoder.
func (a Attempts) EncodeSpanner() (any, error) {
	return proto.Marshal(&stored.Attempts{Attempts: stored.Each(a, Attempt.stored)})
}

// DecodeSpanner implements spanner.Decoder.
func (a *Attempts) DecodeSpanner(column any) error {
	var m stored.Attempts
	err := decodeMessage(column, &m)
	*a = stored.Each(m.Attempts, attemptOf)
	return err
}

func (a Attempt) stored() *stored.Attempts_Attempt {
	return &stored.Attempts_Attempt{
		At: timestamppb.New(a.At), Millis: a.Millis, Status: int64(a.Status), Failure: a.Failure,
	}
}

func attemptOf(m *stored.Attempts_Attempt) Attempt {
	return Attempt{m.At.AsTime(), m.Millis, int(m.Status), m.Failure}
}

// decodeMessage reads a column of bytes, which a spanner.Decoder is given in base64.
func decodeMessage(column any, into proto.Message) error {
	text, _ := column.(string)
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, into)
}

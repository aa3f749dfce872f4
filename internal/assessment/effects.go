package assessment

import (
	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/store"
)

// write buffers the effects of a new operation beyond its traces. What must be unique is an
// insert, so that Spanner itself would refuse a second one.
func (d *draft) write(txn *store.Txn, r *engine.Result, response []byte) error {
	app := d.app.ApplicationID
	record := Record{ClientID: d.clientID, Event: d.Event, Features: r.Features, Details: d.details(r), Kept: &d.kept}
	row, err := record.Row(app, response)
	if err != nil {
		return err
	}
	txn.AddEvent(row)
	for _, id := range d.ids {
		txn.AddTombstone(store.Tombstone{
			ApplicationID: app, IDKey: id, ContentKey: d.contentKey, AssessmentKey: d.assessmentKey,
			ReceivedAt: d.receivedAt, ResultExpiresAt: d.expiresAt,
		})
	}
	if d.token != nil {
		txn.UseToken(store.UsedToken{ApplicationID: app, TokenID: d.token.ID, ExpiresAt: d.token.ExpiresAt})
	}
	txn.CountUsage(app, d.receivedAt, string(d.Type), string(r.Action))
	txn.QueueAssessment(app, d.assessmentKey, d.app.Webhooks, d.receivedAt)
	d.writeBindings(txn)
	return nil
}

func (d *draft) writeBindings(txn *store.Txn) {
	app := d.app.ApplicationID
	if _, bound := d.binding(d.accountKey); d.accountKey != nil && !bound {
		txn.PutBinding(store.Binding{ApplicationID: app, BindingKey: d.accountKey, SubjectKey: d.subjectKey})
	}
	if d.sessionKey == nil {
		return
	}
	session, bound := d.binding(d.sessionKey)
	if !bound {
		session = store.Binding{ApplicationID: app, BindingKey: d.sessionKey, SubjectKey: d.subjectKey}
	}
	if session.Device == 0 {
		session.Device = int64(d.kept.Device)
	}
	if !bound || session.ExpiresAt.Before(d.expiresAt) {
		session.ExpiresAt = &d.expiresAt
	}
	txn.PutBinding(session)
}

package eventlog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fingertrackid.dev/ftid/internal/risk"
)

// cells is a row's text by column, with the fault that was found in each.
type cells struct {
	text   [columns]string
	faults [columns]error
}

func (r *Reader) parse(record []string, row *Row) error {
	width := len(r.names)
	if len(record) > width && slices.ContainsFunc(record[width:], filled) {
		return fmt.Errorf("%d cells, and the header has %d; a cell that holds %q needs quotes",
			len(record), width, r.separator)
	}
	var c cells
	for column, i := range r.index {
		if i >= 0 && i < len(record) {
			c.text[column] = known(strings.TrimSpace(record[i]))
		} else if i >= 0 && Column(column) < DeviceID {
			return fmt.Errorf("the row ends before %.60q, after %d of %d cells", r.names[i], len(record), width)
		}
	}
	r.parseEvent(&c, row)
	r.parseData(&c, row)
	c.parseEvidence(&row.Evidence)
	for column, fault := range c.faults {
		if fault != nil {
			cell := ""
			if i := r.index[column]; i < len(record) {
				cell = record[i]
			}
			return fmt.Errorf("%s is %.60q: %w", Column(column), cell, fault)
		}
	}
	return nil
}

func (r *Reader) parseEvent(c *cells, row *Row) {
	text, faults := &c.text, &c.faults
	row.At, faults[Time] = r.times.parse(text[Time])
	row.Type, faults[EventType] = parseType(text[EventType])
	row.ID, faults[EventID] = parseID(text[EventID])
	row.User, faults[User] = parseID(text[User])
	if text[Successful] != "" || r.Has(Successful) && row.Type.Has(risk.Authenticates) {
		var succeeded bool
		succeeded, faults[Successful] = parseBool(text[Successful])
		row.Failed = !succeeded && row.Type.Has(risk.Authenticates)
	}
	if row.User == "" && !row.Failed {
		faults[User] = errors.New("every row but a failed login needs a user")
	}
	if text[AccountCreatedAt] != "" {
		row.AccountCreatedAt, faults[AccountCreatedAt] = r.times.parse(text[AccountCreatedAt])
	}
	row.Action, faults[Challenge] = parseEither(text[Challenge], ChallengePassed, ChallengeFailed)
	row.Outcome, faults[Label] = parseEither(text[Label], Fraud, Legitimate)
	if row.Outcome == Fraud {
		row.FraudType, faults[FraudType] = parseWord(text[FraudType], "TAKEOVER", "SCAM")
	}
	row.Attacker = text[Attacker]
}

// parseData reads only the columns that belong to the row's type, since exports fill the others with anything.
func (r *Reader) parseData(c *cells, row *Row) {
	text, faults := &c.text, &c.faults
	switch {
	case row.Type.Has(risk.Authenticates):
		row.AuthMethod = word(text[AuthMethod])
		return
	case row.Type.Has(risk.ChangesAccount):
		row.Change, faults[Change] = parseWord(cmp.Or(text[Change], "OTHER"),
			"PASSWORD_RESET", "PASSWORD", "EMAIL", "PHONE", "MFA", "API_KEY", "OTHER")
		return
	case row.Type.Has(risk.PaysOut):
		row.Destination, faults[Destination] = parseID(text[Destination])
	case row.Type == risk.Trade:
		row.Instrument, faults[Instrument] = parseID(text[Instrument])
		row.Side, faults[Side] = parseWord(text[Side], "BUY", "SELL")
	case !row.Type.Has(risk.HasAmount):
		return
	}
	row.Asset = strings.ToUpper(text[Asset])
	if r.Has(Amount) {
		row.Amount, faults[Amount] = r.amounts.parse(text[Amount])
	}
	if text[Value] != "" {
		row.Value, faults[Value] = r.amounts.parse(text[Value])
	}
}

func (c *cells) parseEvidence(v *risk.Evidence) {
	text, faults := &c.text, &c.faults
	v.FromLog = true
	v.UserAgent, v.Timezone, v.Language = text[UserAgent], text[Timezone], text[Language]
	v.Address, faults[Address] = parseAddress(text[Address])
	v.Country, faults[Country] = parseCountry(text[Country])
	v.ASN, faults[ASN] = parseASN(text[ASN])
	v.Location, faults[Latlong] = parseLocation(text[Latlong])
	v.DeviceID, faults[DeviceID] = parseID(text[DeviceID])
	v.Fingerprint, faults[Fingerprint] = parseID(text[Fingerprint])
}

package risk_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"testing"

	"fingertrackid.dev/ftid/internal/engine"
	"fingertrackid.dev/ftid/internal/risk"
)

// BenchmarkAssess is all the scoring work of one request, with a keyed hash like the service's.
func BenchmarkAssess(b *testing.B) {
	mac, buffer := hmac.New(sha256.New, []byte("key")), []byte(nil)
	hash := func(kind, value string) risk.ID {
		buffer = append(append(buffer[:0], kind...), value...)
		mac.Reset()
		mac.Write(buffer)
		return risk.ID(binary.BigEndian.Uint64(mac.Sum(buffer[:0])))
	}
	names, states, events := risk.Fixtures()
	for i, name := range names {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s, err := risk.Decoded(states[i])
				if err != nil {
					b.Fatal(err)
				}
				x := risk.Observe(&events[i], hash)
				engine.Default().Step(&events[i], &x, &risk.History{Subject: s}, &engine.Result{})
				risk.Encoded(s)
			}
			b.ReportMetric(float64(len(states[i])), "stored-bytes")
		})
	}
}

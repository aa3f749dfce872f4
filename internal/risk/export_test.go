package risk

// Fixtures gives the benchmark, which needs the policy package too, a stored subject and its next
// event: for a usual subject and for one at every bound.
func Fixtures() (names []string, states [][]byte, events []Event) {
	for _, w := range []*world{regular(), full()} {
		states = append(states, encoded(w.Subject))
		events = append(events, usualEvent(w.now, withdraw(100, "BRL", "own")))
	}
	return []string{"usual", "full"}, states, events
}

// The stored form, for the benchmark.
var Encoded, Decoded = encoded, decoded

package history

import (
	"context"
	"encoding/binary"
	"slices"

	"fingertrackid.dev/ftid/internal/risk"
	"fingertrackid.dev/ftid/internal/store"
)

// marked are the roles other than Plain that an event itself can have at each kind of thing.
var marked = [kinds][]Role{
	Subject: {Trusted}, Block: {Counted, Sampled}, Fingerprint: {Counted, Sampled}, Destination: {Start, Anchor},
}

// EventsAt is the way through all the events that touched a thing.
func EventsAt(kind Kind, target Target) store.EventIndex {
	var lists []store.TraceList
	for _, role := range append([]Role{Plain}, marked[kind]...) {
		reads := []Read{{Range: Range{List: List{Kind: kind, Role: role, Target: target}}}}
		if role == Plain || role == Trusted {
			reads = byType(reads[0].Range)
		}
		for _, r := range reads {
			lists = append(lists, r.row(""))
		}
	}
	return store.EventsOnLists(lists, kind == Subject || kind == Device)
}

// maxAlike is how many pseudonyms with one ending are looked for. Even two are rare.
const maxAlike = 4

// EndingIn finds the pseudonyms of a kind whose lowest bytes are the given ones.
func EndingIn(ctx context.Context, from store.Reader, application string, kind Kind, ending []byte) ([]risk.ID, error) {
	prefix := slices.Clone(ending)
	slices.Reverse(prefix)
	targets, err := from.TraceTargets(ctx, application, int64(kind), prefix, maxAlike)
	ids := make([]risk.ID, len(targets))
	for i, target := range targets {
		ids[i] = risk.ID(binary.LittleEndian.Uint64(target))
	}
	return ids, err
}

// Package stored holds the protobuf messages of the database's blobs. A field's number and meaning
// never change. After editing a .proto file, run scripts/generate.
package stored

// Each converts a list to or from its stored form. An empty list gives nil.
func Each[From, To any](list []From, convert func(From) To) []To {
	if len(list) == 0 {
		return nil
	}
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

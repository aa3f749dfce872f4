// Package release tests that ftid migrate converts what earlier releases stored: whole, resumably
// and while the old release still takes requests.
//
// The fixtures in testdata were recorded from the releases themselves, on the emulator:
//
//	format1.txt   a story of 100 days, told to a37713c
//	format2.txt   the same story and ten more days with all that format 2 added, told to 8093daf
//	upgraded.txt  the rows of format1.txt, migrated by 8093daf and then used further
//
// The recorder was a test inside a checkout of each release, and builds only there. It drove that
// release's testkit stack and operator's functions with an injected clock, and then wrote one line,
// a kind and a JSON value, for each of these:
//
//	format, at           the stored format, and the instant of the dump
//	application, secret  the two tenants' keys, and the local stand-in's secrets
//	ddl, table, row      the schema, and every row's columns except generated ones
//	past                 each request of the story, and what its retry got at the dump
//	exported, shown      each event's explanation or export, and the answers of views in views_test.go
//	probe                requests made after the dump, in order, and how each was judged
//	traffic              other such requests, with the mutations of their commits, taken by testkit.Wire
//	message              the webhooks that the release's worker sent an hour after the dump
//
// The dumped rows were put back before each of the last two. Only loopback addresses and the times
// of migrations' commits were replaced. The tests set their clock to the recorded instants, so a
// fixture never goes stale. Do not edit one: it is evidence of what a release did.
package release

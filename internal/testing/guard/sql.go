package guard

import (
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"cloud.google.com/go/spanner/spansql"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	maxStatementLength = 1_000_000
	maxInValues        = 10_000
)

var (
	errLockHint = invalid("A lock hint can only be used in a read-write transaction.")

	// These are found by pattern because spansql parses too little of the query language.
	locking       = regexp.MustCompile(`(?i)\bLOCK_SCANNED_RANGES\s*=|\bFOR\s+UPDATE\b`)
	schemaTable   = regexp.MustCompile(`(?i)\bINFORMATION_SCHEMA\W*\.`)
	inArrayOfName = regexp.MustCompile(`(?i)\bIN\s+UNNEST\s*\(\s*@(\w+)`)
)

// checkSQL leaves the limits on parameters, joins, unions and nesting to the emulator, which has them.
func checkSQL(sql string, params *structpb.Struct, readWrite bool) error {
	switch {
	case utf8.RuneCountInString(sql) > maxStatementLength:
		return invalid("Query string length exceeds the maximum allowed length of %d.", maxStatementLength)
	case !readWrite && locking.MatchString(sql):
		return errLockHint
	case readWrite && schemaTable.MatchString(sql):
		return invalid("Unsupported concurrency mode in query using INFORMATION_SCHEMA.")
	case mostInValues(sql, params) > maxInValues:
		return invalid("Number of values in an IN operator exceeds the maximum allowed limit of %d.", maxInValues)
	}
	return nil
}

// mostInValues is no less than the size of the largest IN operator. The docs make no exception for an
// array parameter, so that counts too.
func mostInValues(sql string, params *structpb.Struct) int {
	most := strings.Count(sql, ",") + 1
	if most > maxInValues {
		if query, err := spansql.ParseQuery(sql); err == nil {
			most = longestInList(reflect.ValueOf(query))
		}
	}
	for _, match := range inArrayOfName.FindAllStringSubmatch(sql, -1) {
		most = max(most, len(params.GetFields()[match[1]].GetListValue().GetValues()))
	}
	return most
}

// longestInList walks a syntax tree, for which spansql has no visitor.
func longestInList(node reflect.Value) (longest int) {
	switch node.Kind() {
	case reflect.Interface, reflect.Pointer:
		return longestInList(node.Elem())
	case reflect.Slice:
		for _, element := range node.Seq2() {
			longest = max(longest, longestInList(element))
		}
	case reflect.Struct:
		if node.Type() == reflect.TypeFor[spansql.InOp]() {
			longest = node.FieldByName("RHS").Len()
		}
		for _, field := range node.Fields() {
			longest = max(longest, longestInList(field))
		}
	}
	return longest
}

package store

import (
	"time"

	"cloud.google.com/go/spanner"
	"cloud.google.com/go/spanner/apiv1/spannerpb"
)

// readKeys reads rows whose columns are a table's key.
func readKeys(found *spanner.RowIterator) ([]spanner.Key, error) {
	var keys []spanner.Key
	err := found.Do(func(row *spanner.Row) (err error) {
		key := make(spanner.Key, row.Size())
		for i := 0; i < len(key) && err == nil; i++ {
			switch row.ColumnType(i).GetCode() {
			case spannerpb.TypeCode_BYTES:
				key[i], err = column[[]byte](row, i)
			case spannerpb.TypeCode_INT64:
				key[i], err = column[int64](row, i)
			case spannerpb.TypeCode_TIMESTAMP:
				key[i], err = column[time.Time](row, i)
			default:
				key[i], err = column[string](row, i)
			}
		}
		keys = append(keys, key)
		return err
	})
	return keys, classify(err)
}

func column[T any](row *spanner.Row, i int) (value T, err error) {
	err = row.Column(i, &value)
	return value, err
}

// DeleteRows removes those of a table's rows that exist.
func (t *Txn) DeleteRows(table string, keys []spanner.Key) {
	t.write(spanner.Delete(table, spanner.KeySetFromKeys(keys...)))
}

package minidb

import (
	"database/sql"
	"fmt"
	"reflect"
)

// Array scans an SQL array into a slice of any type that its elements scan into, such as Array[int] or Array[*string].
// A NULL array becomes nil.
//
// Without it, an array that is not NULL and holds none scans into []int64, []float64, []bool, []string or []time.Time.
type Array[T any] []T

// Scan implements [sql.Scanner].
func (a *Array[T]) Scan(src any) error {
	if src == nil {
		*a = nil
		return nil
	}
	elems := reflect.ValueOf(src)
	if elems.Kind() != reflect.Slice {
		return fmt.Errorf("a value of type %T is not an array", src)
	}
	scanned := make(Array[T], elems.Len())
	for i := range scanned {
		if err := scanElement(&scanned[i], elems.Index(i).Interface()); err != nil {
			return fmt.Errorf("array element %d: %w", i+1, err)
		}
	}
	*a = scanned
	return nil
}

func scanElement[T any](dest *T, src any) error {
	if scanner, ok := any(dest).(sql.Scanner); ok {
		return scanner.Scan(src)
	}
	if t := reflect.TypeFor[T](); src == nil && t.Kind() != reflect.Pointer && t.Kind() != reflect.Interface {
		return fmt.Errorf("NULL does not fit in %s", t)
	}
	var converted sql.Null[T] // the way to database/sql's own conversions
	err := converted.Scan(src)
	*dest = converted.V
	return err
}

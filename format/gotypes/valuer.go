package gotypes

import (
	"database/sql/driver"
	"reflect"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
)

func isValuer(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(valuerType) || t.Implements(valuerType)
}

// valuerTypeOf returns the SQL type of a driver.Valuer by what its zero value gives, or Unknown if that does not tell.
// Decimal types give their digits as a string, so they are known by a zero value that reads as a number, or by their name.
func valuerTypeOf(t reflect.Type, depth int) types.Type {
	switch zero := sample(reflect.New(t)).(type) {
	case nil:
		if name := strings.ToLower(t.Name()); strings.HasSuffix(name, "decimal") || strings.HasSuffix(name, "numeric") {
			return types.Numeric
		}
		return types.Unknown
	case string:
		return numericOrText(zero)
	case []byte:
		return numericOrText(string(zero))
	default:
		return typeOf(reflect.TypeOf(zero), depth+1)
	}
}

// numericOrText tells the zero of a number, such as "0" or "0.00", from a padded code such as "00000".
func numericOrText(zero string) types.Type {
	value, err := textio.Parse(zero, types.Numeric, nil)
	if err == nil && strings.HasPrefix(zero, "0") && textio.Format(value, nil) == zero {
		return types.Numeric
	}
	return types.Text
}

// sample returns what the Valuer behind a pointer gives, or nil if it fails or panics, as one may for its zero value.
func sample(pointer reflect.Value) (value driver.Value) {
	var err error
	defer sqlerr.Recover(&err)
	if valuer, ok := reflect.TypeAssert[driver.Valuer](pointer); ok {
		value, err = valuer.Value()
		if err == nil {
			return value
		}
	}
	return nil
}

// typeOfValuers returns the type of a field whose zero value does not tell it, from the first row that is not NULL.
func (s *Slice) typeOfValuers(path []int) types.Type {
	for row := range s.rows.Len() {
		value, err := valueOf(fieldOf(s.rows.Index(row), path), 0)
		switch {
		case err != nil: // reading the column will report it
			return types.Text
		case value.Type != types.Unknown:
			return value.Type.Base()
		case !value.Null:
			return types.Text
		}
	}
	return types.Text
}

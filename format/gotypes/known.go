package gotypes

import (
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"reflect"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// spelledTypes are the standard library's types that stand for an SQL type, whatever they are made of.
var spelledTypes = map[reflect.Type]types.Type{
	reflect.TypeFor[json.RawMessage](): types.JSON,
	reflect.TypeFor[netip.Addr]():      types.Inet,
	reflect.TypeFor[netip.Prefix]():    types.Inet,
	reflect.TypeFor[net.IP]():          types.Inet,
	reflect.TypeFor[net.IPNet]():       types.Inet,
}

func isSpelled(t reflect.Type) bool { return spelledTypes[t] != types.Unknown }

// spelledValue returns one of spelledTypes as a literal, so that it suits json and jsonb, or inet and cidr, or text.
// Its zero value, which is no document and no address, is NULL.
func spelledValue(x reflect.Value) (vector.Value, error) {
	if x.IsZero() {
		return vector.Null(types.Unknown), nil
	}
	switch x := x.Interface().(type) {
	case json.RawMessage:
		return literal(string(x))
	case net.IPNet:
		return literal(x.String())
	default:
		return literal(fmt.Sprint(x))
	}
}

func isUUID(t reflect.Type) bool {
	return t.Kind() == reflect.Array && t.Len() == types.UUIDBytes && t.Elem() == reflect.TypeFor[byte]()
}

func uuidValue(x reflect.Value) vector.Value {
	held := make([]byte, types.UUIDBytes)
	reflect.Copy(reflect.ValueOf(held), x)
	return vector.Value{Type: types.UUID, Text: string(held)}
}

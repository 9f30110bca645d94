package minidb

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/netip"

	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
)

// Into lets Scan fill the types that database/sql cannot: a [16]byte from a uuid, a [netip.Addr] or a [netip.Prefix]
// from an inet or a cidr, and a [json.RawMessage] from json. NULL gives the zero value.
// An address whose mask does not cover it needs a Prefix.
//
//	var id [16]byte
//	var source netip.Addr
//	err := row.Scan(minidb.Into(&id), minidb.Into(&source))
func Into[T [16]byte | netip.Addr | netip.Prefix | json.RawMessage](dest *T) sql.Scanner {
	return scanFunc(func(src any) error {
		var text sql.NullString
		if err := text.Scan(src); err != nil {
			return err
		}
		if !text.Valid {
			*dest = *new(T)
			return nil
		}
		return parseInto(dest, text.String)
	})
}

type scanFunc func(src any) error

func (f scanFunc) Scan(src any) error { return f(src) }

func parseInto(dest any, text string) (err error) {
	switch dest := dest.(type) {
	case *[16]byte:
		var id []byte
		id, err = textio.AppendHeld(nil, text, types.UUID)
		copy(dest[:], id)
	case *netip.Prefix:
		*dest, err = inet.ParseHost(text)
	case *netip.Addr:
		var p netip.Prefix
		p, err = inet.ParseHost(text)
		if err == nil && !p.IsSingleIP() {
			return fmt.Errorf("%s has a mask, so it needs a netip.Prefix", text)
		}
		*dest = p.Addr()
	case *json.RawMessage:
		*dest, err = textio.AppendHeld(nil, text, types.JSON)
	}
	return err
}

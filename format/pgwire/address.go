package pgwire

import (
	"net/netip"

	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// A binary inet or cidr is a family, the length of the mask, whether it is a cidr, the address's length, and the address.
const (
	addressHeaderLength = 4
	familyV4, familyV6  = 2, 3
)

func familyOf(address netip.Addr) byte {
	if address.Is4() {
		return familyV4
	}
	return familyV6
}

func appendAddress(dst []byte, v *vector.Vector, row int) []byte {
	p := inet.Of(v.Text(row))
	isNetwork := vector.BoolLane(v.Type.Kind == types.CIDRKind)
	dst = append(dst, familyOf(p.Addr()), byte(p.Bits()), byte(isNetwork), byte(p.Addr().BitLen()/8))
	return inet.AppendAddress(dst, p.Addr())
}

func decodeAddress(info TypeInfo, data []byte) (vector.Value, error) {
	if len(data) < addressHeaderLength || int(data[3]) != len(data)-addressHeaderLength {
		return vector.Value{}, malformed(info)
	}
	address, _ := netip.AddrFromSlice(data[addressHeaderLength:])
	p := netip.PrefixFrom(address, int(data[1]))
	if !p.IsValid() || data[0] != familyOf(address) || info.sqlType == types.CIDR && p != p.Masked() {
		return vector.Value{}, malformed(info)
	}
	return vector.Value{Type: info.sqlType, Text: string(inet.Append(nil, p))}, nil
}

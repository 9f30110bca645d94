// Package inet holds, prints and reads IP addresses with their masks. It is not supported API.
//
// PostgreSQL orders addresses by family, network, length of the mask and whole address. They are held as just those
// four parts in a row, so that the engine sorts, groups and joins them as bytes:
//
//	10.1.2.3/8    4  10 0 0 0  8   10 1 2 3
//	10.1.2.3      4  10 1 2 3  32
//
// The last part is left out where it equals the second. That keeps the order, since no address is less than its network.
package inet

import (
	"net/netip"
	"strconv"
)

// An address has this many bytes, and that is the first byte held.
const (
	v4Bytes = 4
	v6Bytes = 16
)

// Append appends the bytes that hold an address and its mask.
func Append(dst []byte, p netip.Prefix) []byte {
	network := p.Masked().Addr()
	dst = append(dst, byte(network.BitLen()/8))
	dst = append(AppendAddress(dst, network), byte(p.Bits()))
	if p.Addr() != network {
		dst = AppendAddress(dst, p.Addr())
	}
	return dst
}

// AppendAddress appends the 4 or 16 bytes of an address that has no zone.
func AppendAddress(dst []byte, address netip.Addr) []byte {
	dst, _ = address.AppendBinary(dst) // it cannot fail
	return dst
}

// Of undoes Append.
func Of(held []byte) netip.Prefix {
	size := int(held[0])
	bytes, bits := held[1:1+size], held[1+size]
	if len(held) > size+2 {
		bytes = held[size+2:]
	}
	address, _ := netip.AddrFromSlice(bytes)
	return netip.PrefixFrom(address, int(bits))
}

// Host returns an address with a mask that covers all of it.
func Host(address netip.Addr) netip.Prefix { return netip.PrefixFrom(address, address.BitLen()) }

// AppendText prints an address, and its mask if that is asked for or does not cover it.
func AppendText(dst []byte, p netip.Prefix, alwaysMask bool) []byte {
	dst = AppendHostText(dst, p.Addr())
	if alwaysMask || !p.IsSingleIP() {
		dst = strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
	}
	return dst
}

// AppendHostText prints an address alone. Unlike Go, PostgreSQL writes ::1.2.3.4 in the old way.
func AppendHostText(dst []byte, address netip.Addr) []byte {
	bytes := address.As16()
	if address.Is6() && [12]byte(bytes[:12]) == [12]byte{} && bytes[12]|bytes[13] != 0 {
		return netip.AddrFrom4([4]byte(bytes[12:])).AppendTo(append(dst, "::"...))
	}
	return address.AppendTo(dst)
}

package inet

import (
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

const noMask = -1

// ParseHost reads an inet.
func ParseHost(text string) (netip.Prefix, error) {
	p, ok := parse(text, hostV4)
	if !ok {
		return p, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type inet: "%s"`, text)
	}
	return p, nil
}

// ParseNetwork reads a cidr.
func ParseNetwork(text string) (netip.Prefix, error) {
	p, ok := parse(text, networkV4)
	switch {
	case !ok:
		return p, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type cidr: "%s"`, text)
	case p != p.Masked():
		return p, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, text).
			WithDetail("Value has bits set to right of mask.")
	}
	return p, nil
}

func parse(text string, parseV4 func(address string, bits int) (netip.Prefix, bool)) (netip.Prefix, bool) {
	address, mask, hasMask := strings.Cut(text, "/")
	bits := noMask
	if hasMask {
		n, err := strconv.ParseUint(mask, 10, 8)
		if err != nil {
			return netip.Prefix{}, false
		}
		bits = int(n)
	}
	if !strings.Contains(address, ":") {
		return parseV4(address, bits)
	}
	v6, err := netip.ParseAddr(address)
	if !hasMask {
		bits = 8 * v6Bytes
	}
	p := netip.PrefixFrom(v6, bits)
	return p, err == nil && v6.Zone() == "" && p.IsValid() && (len(mask) < 2 || mask[0] != '0')
}

// octets reads up to four decimal numbers with dots between. Leading zeros do not mean octal.
func octets(address string) (bytes [v4Bytes]byte, count int, ok bool) {
	for part := range strings.SplitSeq(address, ".") {
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil || count == v4Bytes {
			return bytes, count, false
		}
		bytes[count] = byte(n)
		count++
	}
	return bytes, count, true
}

// hostV4 lets octets be left out only beyond a mask, as in 10.1/16.
func hostV4(address string, bits int) (netip.Prefix, bool) {
	bytes, count, ok := octets(strings.TrimSuffix(address, "."))
	if bits == noMask {
		bits = 8 * v4Bytes
	}
	p := netip.PrefixFrom(netip.AddrFrom4(bytes), bits)
	return p, ok && p.IsValid() && bits/8 <= count
}

// networkV4 also takes hexadecimal digits, as in 0x0a01.
func networkV4(address string, bits int) (netip.Prefix, bool) {
	bytes, count, ok := octets(address)
	if digits, isHex := strings.CutPrefix(strings.ToLower(address), "0x"); isHex {
		decoded, err := hex.DecodeString(digits + "0"[:len(digits)%2])
		count = copy(bytes[:], decoded)
		ok = err == nil && count > 0 && count == len(decoded)
	}
	if bits == noMask {
		bits = classfulMask(bytes[0], count)
	}
	p := netip.PrefixFrom(netip.AddrFrom4(bytes), bits)
	return p, ok && p.IsValid()
}

// classfulMask returns the mask of a network's class, widened to cover the octets that were written.
func classfulMask(first byte, octets int) int {
	switch {
	case first >= 240:
		return 32
	case first == 224 && octets == 1:
		return 4
	case first >= 192 && first < 224:
		return 8 * max(octets, 3)
	case first >= 128 && first < 192:
		return 8 * max(octets, 2)
	}
	return 8 * octets
}

package function

import (
	"fmt"
	"math/big"
	"net/netip"
	"strconv"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/inet"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (a arguments) address(arg, row int) netip.Prefix { return inet.Of(a[arg].Text(row)) }

func (r registry) defineAddresses() {
	host, network := types.Inet, types.CIDR
	r.define("<<", "", relating(func(a, b netip.Prefix) bool { return a.Bits() > b.Bits() && b.Contains(a.Addr()) }))
	r.define(">>", "", relating(func(a, b netip.Prefix) bool { return a.Bits() < b.Bits() && a.Contains(b.Addr()) }))
	r.define("<<=", "whether an address or a network is within a network or equals it; << leaves out the equal",
		relating(func(a, b netip.Prefix) bool { return a.Bits() >= b.Bits() && b.Contains(a.Addr()) }))
	r.define(">>=", "whether a network holds an address or a network or equals it; >> leaves out the equal",
		relating(func(a, b netip.Prefix) bool { return a.Bits() <= b.Bits() && a.Contains(b.Addr()) }))
	r.define("&&", "", relating(netip.Prefix.Overlaps))
	r.define("inet_same_family", "whether both are IPv4 or both IPv6", relating(sameFamily))

	r.define("family", "4 or 6", counting(func(p netip.Prefix) int { return 4 + 2*int(vector.BoolLane(p.Addr().Is6())) }))
	r.define("masklen", "the length of the mask", counting(netip.Prefix.Bits))
	r.define("host", "the address as text, without its mask", takes(host).appends(func(dst []byte, args arguments, row int) ([]byte, error) {
		return inet.AppendHostText(dst, args.address(0, row).Addr()), nil
	}).safe())
	r.define("abbrev", "the shortest text of an address, or of an IPv4 network",
		takes(host).appends(func(dst []byte, args arguments, row int) ([]byte, error) {
			return inet.AppendText(dst, args.address(0, row), false), nil
		}).safe(), takes(network).appends(abbreviateNetwork))

	r.define("network", "the address without the bits beyond its mask", changing(network, netip.Prefix.Masked))
	r.define("netmask", "the mask as an address", changing(host, func(p netip.Prefix) netip.Prefix { return inet.Host(netmask(p)) }))
	r.define("hostmask", "the bits beyond the mask as an address", changing(host, func(p netip.Prefix) netip.Prefix {
		return inet.Host(inverted(netmask(p)))
	}))
	r.define("broadcast", "the last address of the network", changing(host, func(p netip.Prefix) netip.Prefix {
		return netip.PrefixFrom(combine(p.Addr(), netmask(p), func(b, mask byte) byte { return b | ^mask }), p.Bits())
	}))
	r.define("set_masklen", "the address with another mask; a cidr loses the bits beyond it",
		takes(host, types.Int4).gives(host, addressResult(withMask)), takes(network, types.Int4).gives(network, addressResult(withMask)))
	r.define("inet_merge", "the smallest network that holds both", takes(host, host).gives(network, addressResult(mergeNetworks)))

	r.define("~", "", changing(host, func(p netip.Prefix) netip.Prefix { return netip.PrefixFrom(inverted(p.Addr()), p.Bits()) }))
	r.define("&", "", bitwiseAddresses("AND", func(a, b byte) byte { return a & b }))
	r.define("|", "", bitwiseAddresses("OR", func(a, b byte) byte { return a | b }))
	r.define("+", "", takes(host, types.Int8).gives(host, movingAddress(0, (*big.Int).Add)),
		takes(types.Int8, host).gives(host, movingAddress(1, (*big.Int).Add)))
	r.define("-", "", takes(host, types.Int8).gives(host, movingAddress(0, (*big.Int).Sub)),
		takes(host, host).gives(types.Int8, perRow(intResult(addressDistance))))
}

// addressResult makes the kernel of a function that gives an inet, or a cidr, which it clears beyond the mask.
func addressResult(f func(args arguments, row int) (netip.Prefix, error)) func(*Env) Kernel {
	return perRow(func(args arguments, row int, out *vector.Vector) error {
		p, err := f(args, row)
		if err != nil {
			return err
		}
		if out.Type.Kind == types.CIDRKind {
			p = p.Masked()
		}
		from := len(out.Bytes)
		out.Bytes = inet.Append(out.Bytes, p)
		return out.FinishText(row, from)
	})
}

func changing(result types.Type, change func(netip.Prefix) netip.Prefix) overload {
	return takes(types.Inet).gives(result, addressResult(func(args arguments, row int) (netip.Prefix, error) {
		return change(args.address(0, row)), nil
	})).safe()
}

func relating(test func(a, b netip.Prefix) bool) overload {
	return takes(types.Inet, types.Inet).gives(types.Bool, perRow(intResult(func(args arguments, row int) (int64, error) {
		return vector.BoolLane(test(args.address(0, row), args.address(1, row))), nil
	}))).safe()
}

func counting(count func(netip.Prefix) int) overload {
	return takes(types.Inet).gives(types.Int4, perRow(intResult(func(args arguments, row int) (int64, error) {
		return int64(count(args.address(0, row))), nil
	}))).safe()
}

func sameFamily(a, b netip.Prefix) bool { return a.Addr().Is4() == b.Addr().Is4() }

// combine applies an operation to the bytes of two addresses of one family.
func combine(a, b netip.Addr, operation func(a, b byte) byte) netip.Addr {
	bytes, others := a.As16(), b.As16()
	for i := range bytes {
		bytes[i] = operation(bytes[i], others[i])
	}
	result, _ := netip.AddrFromSlice(bytes[len(bytes)-a.BitLen()/8:])
	return result
}

func inverted(a netip.Addr) netip.Addr { return combine(a, a, func(b, _ byte) byte { return ^b }) }

func netmask(p netip.Prefix) netip.Addr {
	ones := combine(p.Addr(), p.Addr(), func(_, _ byte) byte { return 0xff })
	return netip.PrefixFrom(ones, p.Bits()).Masked().Addr()
}

func abbreviateNetwork(dst []byte, args arguments, row int) ([]byte, error) {
	p := args.address(0, row)
	if !p.Addr().Is4() {
		return nil, sqlerr.Unsupported("abbrev of an IPv6 cidr").WithHint("Cast it to text.")
	}
	octets := p.Addr().As4()
	dst = strconv.AppendInt(dst, int64(octets[0]), 10)
	for i := 1; 8*i < p.Bits(); i++ {
		dst = fmt.Appendf(dst, ".%d", octets[i])
	}
	return fmt.Appendf(dst, "/%d", p.Bits()), nil
}

func withMask(args arguments, row int) (netip.Prefix, error) {
	address, bits := args.address(0, row).Addr(), int(args.int(1, row))
	if bits == -1 {
		return inet.Host(address), nil
	}
	p := netip.PrefixFrom(address, bits)
	if !p.IsValid() {
		return p, sqlerr.New(sqlerr.InvalidParameterValue, "invalid mask length: %d", bits)
	}
	return p, nil
}

func mergeNetworks(args arguments, row int) (netip.Prefix, error) {
	a, b := args.address(0, row), args.address(1, row)
	if !sameFamily(a, b) {
		return a, sqlerr.New(sqlerr.InvalidParameterValue, "cannot merge addresses from different families")
	}
	for a.Bits() > b.Bits() || !a.Contains(b.Addr()) {
		a = netip.PrefixFrom(a.Addr(), a.Bits()-1)
	}
	return a, nil
}

func errFamilies(verb string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "cannot %s inet values of different sizes", verb)
}

func bitwiseAddresses(name string, operation func(a, b byte) byte) overload {
	return takes(types.Inet, types.Inet).gives(types.Inet, addressResult(func(args arguments, row int) (netip.Prefix, error) {
		a, b := args.address(0, row), args.address(1, row)
		if !sameFamily(a, b) {
			return a, errFamilies(name)
		}
		return netip.PrefixFrom(combine(a.Addr(), b.Addr(), operation), max(a.Bits(), b.Bits())), nil
	}))
}

var errAddressRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "result is out of range")

func addressNumber(p netip.Prefix) *big.Int { return new(big.Int).SetBytes(p.Addr().AsSlice()) }

// movingAddress makes the kernel that moves one of two arguments, an address, by the other.
func movingAddress(arg int, move func(result, address, offset *big.Int) *big.Int) func(*Env) Kernel {
	return addressResult(func(args arguments, row int) (netip.Prefix, error) {
		p := args.address(arg, row)
		n := addressNumber(p)
		move(n, n, big.NewInt(args.int(1-arg, row)))
		if n.Sign() < 0 || n.BitLen() > p.Addr().BitLen() {
			return p, errAddressRange
		}
		moved, _ := netip.AddrFromSlice(n.FillBytes(p.Addr().AsSlice()))
		return netip.PrefixFrom(moved, p.Bits()), nil
	})
}

func addressDistance(args arguments, row int) (int64, error) {
	a, b := args.address(0, row), args.address(1, row)
	if !sameFamily(a, b) {
		return 0, errFamilies("subtract")
	}
	n := addressNumber(a)
	if !n.Sub(n, addressNumber(b)).IsInt64() {
		return 0, errAddressRange
	}
	return n.Int64(), nil
}

package column

import (
	"hash/maphash"
	"math/bits"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var hashSeed = maphash.MakeSeed()

// MixHashes folds each row of v into its hash. Values that compare equal have the same effect,
// whatever their scale or coding. Hashes mean nothing to another process.
func MixHashes(hashes []uint64, v *vector.Vector) {
	if v.Type.OrdersAsInteger() && v.Nulls == nil {
		for row, n := range v.Data {
			hashes[row] = mix(hashes[row], uint64(n))
		}
		return
	}
	for row := range v.Data {
		hashes[row] = mix(hashes[row], hashValue(v, row))
	}
}

func mix(hash, word uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(bits.RotateLeft64(hash, 23)^word^golden, golden)
	return (high ^ low) * golden
}

func hashValue(v *vector.Vector, row int) uint64 {
	switch t := v.Type; {
	case v.IsNull(row):
		return 0
	case t.Array:
		var hash uint64
		for from, to := vector.SpanBounds(v.Data[row]); from < to; from++ {
			hash = mix(hash, hashValue(v.Elems, from))
		}
		return hash
	case t.OrdersByKey():
		return maphash.Bytes(hashSeed, v.AppendKey(nil, row))
	case t.HoldsBytes():
		return maphash.Bytes(hashSeed, v.Text(row))
	case t.IsFloat():
		return uint64(floatKey(v.Floats()[row]))
	case t.Kind == types.NumericKind:
		return hashNumeric(v.HighAt(row), v.Data[row], v.ScaleAt(row))
	case t.Kind == types.IntervalKind:
		days, micros := vector.IntervalLength(v.High[row], v.Data[row])
		return mix(uint64(days), uint64(micros))
	}
	return uint64(v.Data[row])
}

// hashNumeric hashes the sign, and the magnitude without its trailing decimal zeros.
func hashNumeric(high, low int64, scale int) uint64 {
	hi, lo := uint64(high), uint64(low)
	if high < 0 {
		var borrow uint64
		lo, borrow = bits.Sub64(0, lo, 0)
		hi = -hi - borrow
	}
	for ; scale > 0; scale-- {
		quotient, rest := bits.Div64(hi%10, lo, 10)
		if rest != 0 {
			break
		}
		hi, lo = hi/10, quotient
	}
	return mix(mix(uint64(high>>63)^uint64(scale), hi), lo)
}

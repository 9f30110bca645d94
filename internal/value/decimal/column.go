package decimal

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// At returns a row of a numeric vector.
func At(v *vector.Vector, row int) Decimal {
	return Decimal{Int128{v.HighAt(row), uint64(v.Data[row])}, v.ScaleAt(row)}
}

// Of returns a numeric value.
func Of(x vector.Value) Decimal { return Decimal{Int128{x.High, uint64(x.Lane)}, int(x.Scale)} }

// Value returns d as a value that prints with all of d's decimals, up to MaxDigits of them if they end in zeros.
func (d Decimal) Value() vector.Value {
	t := types.Type{Kind: types.NumericKind, Scale: int8(min(d.Scale, MaxDigits))}
	return vector.Value{Type: t, Scale: int16(d.Scale), Lane: int64(d.Coef.Lo), High: d.Coef.Hi}
}

// Prepare gives v n rows of zero, ready for Set.
func Prepare(v *vector.Vector, n int) {
	v.Resize(n)
	clear(v.Data)
}

// Set stores d in a row. It changes the form of the vector if d needs that, but no other row's value.
func Set(v *vector.Vector, row int, d Decimal) {
	if d.Scale == int(v.Scale) && v.IsNarrow() && d.Coef.IsInt64() {
		v.Data[row] = int64(d.Coef.Lo)
		return
	}
	coef, shared := shareScale(v, d)
	if !shared {
		coef = d.Coef
		v.EnsureScales()[row] = int16(d.Scale)
	}
	if !v.IsNarrow() || !coef.IsInt64() {
		v.EnsureHigh()[row] = coef.Hi
	}
	v.Data[row] = int64(coef.Lo)
}

// shareScale returns d's coefficient at the scale of v, which it raises if d has more decimals, and whether there is such a scale.
func shareScale(v *vector.Vector, d Decimal) (Int128, bool) {
	if v.Scales != nil {
		return Int128{}, false
	}
	d = d.Trim(int(v.Scale))
	if d.Scale > MaxDigits {
		return Int128{}, false
	}
	if d.Scale > int(v.Scale) {
		v.Rescale(int8(d.Scale))
		return d.Coef, v.Scales == nil
	}
	return d.Coef.shiftLeft(int(v.Scale) - d.Scale)
}

// Append adds a row to a vector that the caller owns.
func Append(v *vector.Vector, d Decimal) {
	v.Data = append(v.Data, 0)
	if v.High != nil {
		v.High = append(v.High, 0)
	}
	if v.Scales != nil {
		v.Scales = append(v.Scales, 0)
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
	Set(v, v.Len()-1, d)
}

// GreatestScale returns the decimals that would serve every row of v.
func GreatestScale(v *vector.Vector) int {
	greatest := int(v.Scale)
	for row := range v.Scales {
		if !v.IsNull(row) {
			greatest = At(v, row).atLeast(greatest)
		}
	}
	return greatest
}

package decimal

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// At returns a row of a numeric vector.
func At(v *vector.Vector, row int) Decimal {
	return Decimal{Int128{v.HighAt(row), uint64(v.Data[row])}, v.Scale}
}

// Of returns a numeric value.
func Of(x vector.Value) Decimal { return Decimal{Int128{x.High, uint64(x.Lane)}, x.Scale} }

// Value returns d as a value that prints with all of d's decimals.
func (d Decimal) Value() vector.Value {
	t := types.Type{Kind: types.NumericKind, Scale: d.Scale}
	return vector.Value{Type: t, Scale: d.Scale, Lane: int64(d.Coef.Lo), High: d.Coef.Hi}
}

// Prepare gives v n rows of zero, ready for Set.
func Prepare(v *vector.Vector, n int) {
	v.Resize(n)
	clear(v.Data)
}

// Set stores d in a row, and raises the scale of the others if d needs it.
func Set(v *vector.Vector, row int, d Decimal) error {
	if d.Scale == v.Scale && v.High == nil && d.Coef.IsInt64() {
		v.Data[row] = int64(d.Coef.Lo)
		return nil
	}
	if d.Scale > v.Scale {
		if d = d.Trim(v.Scale); d.Scale > v.Scale {
			if err := v.Rescale(d.Scale); err != nil {
				return err
			}
		}
	}
	coef, fits := d.Coef.shiftLeft(int(v.Scale - d.Scale))
	if !fits {
		return vector.ErrNumericOverflow
	}
	if v.High != nil || !coef.IsInt64() {
		v.EnsureHigh()[row] = coef.Hi
	}
	v.Data[row] = int64(coef.Lo)
	return nil
}

// Append adds a row to a vector that the caller owns.
func Append(v *vector.Vector, d Decimal) error {
	v.Data = append(v.Data, 0)
	if v.High != nil {
		v.High = append(v.High, 0)
	}
	if v.Nulls != nil {
		v.Nulls = append(v.Nulls, false)
	}
	return Set(v, v.Len()-1, d)
}

// Package ordertest makes random columns of every type, for tests of code that orders or moves rows.
// It is not supported API.
package ordertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Types has a type for each way in which values are held.
var Types = []types.Type{
	types.Bool, types.Int8, types.Float8, types.Numeric, types.Text, types.Interval, types.Int8.ArrayOf(), types.Text.ArrayOf(),
}

// Shape is a distribution of values.
type Shape struct {
	Type     types.Type
	Distinct int
	Nulls    bool
	Wide     bool // numbers use all their bits, and texts share a long prefix
	Ragged   bool // numerics differ too much in size to share a scale
}

// RandomShape returns a shape of the given type.
func RandomShape(r *rand.Rand, t types.Type) Shape {
	return Shape{Type: t, Distinct: []int{1, 3, 40, 100_000}[r.IntN(4)], Nulls: r.IntN(2) == 0, Wide: r.IntN(2) == 0, Ragged: r.IntN(3) == 0}
}

// Column returns n random values. Calls differ in their scale, and in whether and how texts are coded.
func (s Shape) Column(r *rand.Rand, n int) *vector.Vector {
	v, scale := vector.New(s.Type), int16(r.IntN(2))
	for range n {
		if err := v.AppendValue(s.value(r, scale)); err != nil {
			panic(err)
		}
	}
	if s.Type == types.Text && n > 0 && r.IntN(4) > 0 {
		code(v, r.IntN(2) == 0)
	}
	return v
}

func (s Shape) value(r *rand.Rand, scale int16) vector.Value {
	if s.Nulls && r.IntN(5) == 0 {
		return vector.Null(s.Type)
	}
	small := int64(r.IntN(s.Distinct) - s.Distinct/2)
	x := vector.Value{Type: s.Type, Lane: small}
	if s.Wide {
		x.Lane = small * 0x61c8864680b583eb >> (small & 1 * 50)
	}
	switch {
	case s.Type.Array:
		s.Type = s.Type.Elem()
		for range r.IntN(3) {
			x.Elems = append(x.Elems, s.value(r, scale))
		}
	case s.Type == types.Bool:
		x.Lane &= 1
	case s.Type == types.Float8:
		special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}
		if s.Wide && r.IntN(10) == 0 {
			return vector.FloatValue(special[r.IntN(len(special))])
		}
		return vector.FloatValue(float64(small) / 8)
	case s.Type == types.Numeric:
		x.Scale, x.High = scale, x.Lane>>63
		if s.Wide {
			x.High = small % 3
		}
		if s.Ragged {
			x.Scale += int16(small&3) * 14
		}
	case s.Type == types.Interval:
		x.Lane, x.High = small*3_600_000_000, vector.PackMonthsDays(r.Int32N(2), r.Int32N(2)*30)
	case s.Type == types.Text:
		x.Text = fmt.Sprint(small) + strings.Repeat("\x00", r.IntN(2))
		if s.Wide {
			x.Text = strings.Repeat("prefix", int(small&3)*15) + x.Text
		}
	}
	return x
}

func code(v *vector.Vector, sorted bool) {
	var texts []string
	codes := map[string]int64{}
	for row := range v.Len() {
		if text := string(v.Text(row)); codes[text] == 0 {
			texts, codes[text] = append(texts, text), 1
		}
	}
	if sorted {
		slices.Sort(texts)
	}
	for i, text := range texts {
		codes[text] = int64(i)
	}
	for row := range v.Len() {
		v.Data[row] = codes[string(v.Text(row))]
	}
	v.Dict, v.Bytes = vector.NewDictionary(texts), nil
}

// RandomKeys returns keys on the first n columns, in random directions.
func RandomKeys(r *rand.Rand, n int) []order.Key {
	keys := order.Ascending(n)
	for i := range keys {
		keys[i].Direction = order.Direction{Desc: r.IntN(2) == 0, NullsFirst: r.IntN(2) == 0}
	}
	return keys
}

// SortPlainly returns the numbers of a batch's rows in the order of a stable comparison sort.
func SortPlainly(rows *vector.Batch, keys []order.Key) []int32 {
	numbers := make([]int32, rows.Len)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	slices.SortStableFunc(numbers, func(a, b int32) int { return order.CompareRows(keys, rows.Cols, int(a), rows.Cols, int(b)) })
	return numbers
}

// Texts prints each row of some columns.
func Texts(columns ...*vector.Vector) []string {
	texts := make([]string, columns[0].Len())
	for _, column := range columns {
		for row := range texts {
			texts[row] += "|"
			if !column.IsNull(row) {
				texts[row] += "=" + string(textio.Append(nil, column, row, nil))
			}
		}
	}
	return texts
}

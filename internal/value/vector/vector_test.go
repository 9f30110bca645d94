package vector

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
)

func numeric(lane int64, scale int16) Value {
	return Value{Type: types.Numeric, Lane: lane, High: lane >> 63, Scale: scale}
}

func vectorOf(t *testing.T, values ...Value) *Vector {
	v := New(values[0].Type)
	for _, value := range values {
		require.NoError(t, v.AppendValue(value))
	}
	return v
}

// randomVector returns a few rows in one of the shapes that the type can have.
func randomVector(t *testing.T, random *rand.Rand, kind types.Type) *Vector {
	v := New(kind)
	for range 1 + random.IntN(6) {
		value := Value{Type: kind, Null: random.IntN(5) == 0}
		switch {
		case kind.Array:
			elems := randomVector(t, random, kind.Elem())
			for row := range elems.Len() - 1 {
				value.Elems = append(value.Elems, elems.Value(row))
			}
		case kind == types.Text:
			value.Text = fmt.Sprint(random.IntN(20))
		case kind == types.Numeric && !value.Null:
			value = numeric(random.Int64()>>random.IntN(63)-1000, int16(random.IntN(40)))
		default:
			value.Lane, value.High = random.Int64(), random.Int64N(100)
		}
		require.NoError(t, v.AppendValue(value))
	}
	if kind == types.Text && random.IntN(4) > 0 {
		first := random.IntN(20)
		v.Dict = NewDictionary([]string{fmt.Sprint(first), fmt.Sprint(first + 1), ""})
		for row := range v.Data {
			v.Data[row] = random.Int64N(3)
		}
	}
	return v
}

func TestCopiesKeepValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kind := range []types.Type{types.Int8, types.Text, types.Numeric, types.Interval, types.Text.ArrayOf(), types.Numeric.ArrayOf()} {
		built, gathered := New(kind), New(kind)
		for range 200 {
			built.Reset()
			var want []*Vector
			for range 4 {
				src := randomVector(t, random, kind)
				rows := []int32{random.Int32N(int32(src.Len())), NoRow, 0}
				gathered.GatherOrNull(src, rows)
				require.NoError(t, built.Append(gathered))
				require.NoError(t, built.AppendRows(src, rows[:1]))
				null := vectorOf(t, Null(kind))
				want = append(want, src.Slice(int(rows[0]), int(rows[0])+1), null, src.Slice(0, 1), src.Slice(int(rows[0]), int(rows[0])+1))
			}
			clone := built.Clone()
			require.Equal(t, len(want), clone.Len())
			for row, value := range want {
				require.Zero(t, Compare(clone, row, value, 0), "%v: %+v", kind, value.Value(0))
			}
		}
	}
}

func TestResetLeavesWhatWasBorrowed(t *testing.T) {
	src := vectorOf(t, TextValue("one"), Null(types.Text))
	view := src.Slice(0, 2)
	view.Resize(2)
	view.SetString(0, "two")
	view.SetString(1, "six")
	require.Equal(t, []Value{TextValue("one"), Null(types.Text)}, []Value{src.Value(0), src.Value(1)})
}

func TestTextStaysCodedAcrossDictionaries(t *testing.T) {
	v := New(types.Text)
	for _, texts := range [][]string{{"a", "b"}, {"b", "c"}} {
		require.NoError(t, v.Append(&Vector{Type: types.Text, Data: []int64{0, 1}, Dict: NewDictionary(texts)}))
	}
	require.Equal(t, []int64{0, 1, 1, 2}, v.Data)
	require.Equal(t, "c", string(v.Text(3)))
}

func TestNumericsWithoutACommonScale(t *testing.T) {
	large, small := vectorOf(t, numeric(-math.MaxInt64, 0)), vectorOf(t, numeric(1, 30))
	require.Equal(t, -1, Compare(large, 0, small, 0))
	require.NoError(t, large.Append(small))
	require.False(t, large.IsNarrow())
	swapped := New(types.Numeric)
	swapped.Gather(large, []int32{1, 0})
	require.Equal(t, []Value{numeric(1, 30), numeric(-math.MaxInt64, 0)}, []Value{swapped.Value(0), swapped.Value(1)})
}

func TestFloatOrder(t *testing.T) {
	require.Equal(t, 1, CompareFloats(math.NaN(), math.Inf(1)))
	require.Zero(t, CompareFloats(math.NaN(), math.NaN()))
	require.Zero(t, CompareFloats(math.Copysign(0, -1), 0))
}

package keyset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// A maker returns one of the forms of the nth value of its column. Different numbers give different values.
type maker struct {
	typ  types.Type
	form func(n int64, variant bool) vector.Value
}

var makers = []maker{
	{types.Int8, func(n int64, _ bool) vector.Value { return vector.IntValue(n) }},
	{types.Int8, func(n int64, _ bool) vector.Value { return vector.IntValue(math.MaxInt64 + n) }},
	{types.Int8, func(n int64, _ bool) vector.Value { return vector.IntValue(n * 0x123456789abcdf) }},
	{types.Float8, func(n int64, variant bool) vector.Value {
		f := float64(n)
		if n == 1 {
			f = math.NaN()
		}
		if variant && (n == 0 || n == 1) {
			f = math.Copysign(f, -1)
		}
		return vector.FloatValue(f)
	}},
	{types.Text, func(n int64, _ bool) vector.Value { return vector.TextValue(fmt.Sprint("key ", n)) }},
	{types.Numeric, func(n int64, variant bool) vector.Value {
		text := fmt.Sprint(n, [...]string{"", ".5", "000000000000000000001.25"}[n*n%7%3])
		d, _ := decimal.Parse(text)
		if variant {
			d, _ = decimal.Add(d, decimal.Decimal{Scale: 5})
		}
		return d.Value()
	}},
	{types.Interval, func(n int64, variant bool) vector.Value {
		months := int32(n << (n & 1 * 14))
		if variant {
			return vector.Value{Type: types.Interval, High: vector.PackMonthsDays(months-1, 29), Lane: 86_400_000_000}
		}
		return vector.Value{Type: types.Interval, High: vector.PackMonthsDays(months, 0)}
	}},
	{types.Text.ArrayOf(), func(n int64, _ bool) vector.Value {
		elems := []vector.Value{vector.TextValue(fmt.Sprint(n >> 1)), vector.Null(types.Text)}
		return vector.Value{Type: types.Text.ArrayOf(), Elems: elems[:1+n&1]}
	}},
}

const nullNumber = math.MinInt64

type numbers [3]int64

// randomKeys returns columns, and the numbers that identify each row's values.
func randomKeys(t *testing.T, random *rand.Rand, columns []maker, spread int64, nulls bool) ([]*vector.Vector, []numbers) {
	keys, vectors := make([]numbers, random.IntN(600)), make([]*vector.Vector, len(columns))
	for i, column := range columns {
		vectors[i] = vector.New(column.typ)
		for row := range keys {
			n := random.Int64N(2*spread) - spread
			value := column.form(n, random.IntN(2) == 0)
			if nulls && random.IntN(8) == 0 {
				n, value = nullNumber, vector.Null(column.typ)
			}
			keys[row][i] = n
			require.NoError(t, vectors[i].AppendValue(value))
		}
		if column.typ == types.Text && len(keys) > 0 && random.IntN(2) == 0 {
			code(vectors[i])
		}
	}
	return vectors, keys
}

func code(v *vector.Vector) {
	var texts []string
	codes := map[string]int64{}
	for row := range v.Data {
		text := string(v.Text(row))
		if _, known := codes[text]; !known {
			codes[text], texts = int64(len(texts)), append(texts, text)
		}
		v.Data[row] = codes[text]
	}
	v.Dict = vector.NewDictionary(texts)
}

func TestSetAgreesWithMap(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var columns []maker
		var keyTypes []types.Type
		for range random.IntN(4) {
			columns = append(columns, makers[random.IntN(len(makers))])
			keyTypes = append(keyTypes, columns[len(columns)-1].typ)
		}
		disabled := shortcut.Set{directKeys}[:vector.BoolLane(seed%5 == 0)]
		set, hasher := New(keyTypes, disabled), NewHasher(keyTypes, 0)
		wantIDs, wantHashes, spread := map[numbers]int32{}, map[numbers]uint64{}, int64(1)
		for range 8 {
			spread = min(spread*(1+random.Int64N(6)), 1<<15)
			vectors, keys := randomKeys(t, random, columns, spread, random.IntN(4) == 0)
			found, hashes := set.NewProber().Find(vectors, len(keys)), hasher.Hash(vectors, len(keys))
			want := make([]int32, len(keys))
			for row, key := range keys {
				want[row] = Missing
				if id, known := wantIDs[key]; known {
					want[row] = id
					require.Equal(t, wantHashes[key], hashes[row], "seed %d", seed)
				}
			}
			require.Equal(t, want, found, "seed %d", seed)

			ids, added := set.Insert(vectors, len(keys))
			var wantAdded []int32
			for row, key := range keys {
				if _, known := wantIDs[key]; !known {
					wantIDs[key], wantHashes[key], wantAdded = int32(len(wantIDs)), hashes[row], append(wantAdded, int32(row))
				}
				want[row] = wantIDs[key]
			}
			require.Equal(t, want, ids, "seed %d", seed)
			require.Equal(t, wantAdded, append([]int32(nil), added...), "seed %d", seed)
			require.Equal(t, len(wantIDs), set.Len())
		}
	}
}

func TestLoadNumbersKeysByTheirFirstRow(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	inParallel := func(tasks int, do func(int)) error {
		var group sync.WaitGroup
		for task := range tasks {
			group.Go(func() { do(task) })
		}
		group.Wait()
		return nil
	}
	for trial := range 24 {
		rows := &vector.Batch{Cols: []*vector.Vector{vector.New(types.Int8), vector.New(types.Int8)}[:1+trial%2], Len: 1 + 3*leastPartRows*(trial%3)}
		stride, isUnique := []int64{1, 0x123456789}[trial/2%2], trial < 8
		for _, v := range rows.Cols {
			v.Resize(rows.Len)
		}
		firsts, want := map[int]int32{}, make([]int32, rows.Len)
		for row, n := range random.Perm(rows.Len) {
			if !isUnique {
				n /= 3
			}
			for i, v := range rows.Cols {
				if v.Data[row] = stride * int64(n>>(12*i)); n == 1 && trial%5 == 0 {
					v.SetNull(row)
				}
			}
			if _, known := firsts[n]; !known {
				firsts[n] = int32(row)
			}
			want[row] = firsts[n]
		}
		set, repeats, err := Load(rows, nil, 4, inParallel)
		require.NoError(t, err)
		require.Equal(t, len(firsts) < rows.Len, repeats, "trial %d", trial)
		require.True(t, slices.Equal(want, set.NewProber().Find(rows.Cols, rows.Len)), "trial %d", trial)
	}
}

func TestShuffledDenseKeysEndInAnArray(t *testing.T) {
	const keys, batch = 1 << 19, 1 << 12
	set, v := New([]types.Type{types.Int8}, nil), vector.New(types.Int8)
	order := rand.New(rand.NewPCG(1, 2)).Perm(keys)
	for first := 0; first < keys; first += batch {
		v.Resize(batch)
		for i := range v.Data {
			v.Data[i] = int64(order[first+i])
		}
		ids, _ := set.Insert([]*vector.Vector{v}, batch)
		require.EqualValues(t, first+batch-1, ids[batch-1])
		if first == 0 {
			require.NotNil(t, set.slots)
		}
	}
	require.Nil(t, set.slots)
	v.Data = append(v.Data[:0], int64(order[7]), -1, keys)
	require.Equal(t, []int32{7, Missing, Missing}, set.NewProber().Find([]*vector.Vector{v}, 3))
}

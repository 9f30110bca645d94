package column

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/codec"
)

// shapes give the i-th number of a lane, with the most bytes a row that the lane may take.
var shapes = []struct {
	name  string
	bytes float64
	value func(r *rand.Rand, i, previous int64) int64
}{
	{"constant", 0, func(*rand.Rand, int64, int64) int64 { return -7 }},
	{"ramp", 0, func(_ *rand.Rand, i, _ int64) int64 { return 1e15 - 60e6*i }},
	{"runs", 0.05, func(_ *rand.Rand, i, _ int64) int64 { return i / 101 * 7919 % 1000 }},
	{"byte", 1, func(r *rand.Rand, _, _ int64) int64 { return r.Int64N(256) - 100 }},
	{"short", 2, func(r *rand.Rand, _, _ int64) int64 { return r.Int64N(1<<16) + math.MinInt64 }},
	{"word", 4, func(r *rand.Rand, _, _ int64) int64 { return math.MaxInt64 - r.Int64N(1<<32) }},
	{"long", 8, func(r *rand.Rand, _, _ int64) int64 { return int64(r.Uint64()) }},
	{"seconds", 2, func(r *rand.Rand, _, _ int64) int64 { return 1e15 + 1e6*r.Int64N(60000) }},
	{"days", 2, func(r *rand.Rand, _, _ int64) int64 { return 86400e6 * r.Int64N(20000) }},
	{"walk", 2, func(r *rand.Rand, _, previous int64) int64 { return previous + r.Int64N(5000) }},
	{"extremes", 8, func(r *rand.Rand, _, _ int64) int64 {
		return [...]int64{math.MinInt64, math.MaxInt64, 0, -1}[r.IntN(4)]
	}},
}

func laneOf(r *rand.Rand, shape, n int) []int64 {
	lane, previous := make([]int64, n), int64(0)
	for i := range lane {
		previous = shapes[shape].value(r, int64(i), previous)
		lane[i] = previous
	}
	return lane
}

func randomVector(r *rand.Rand, t types.Type, n int) *vector.Vector {
	v := vector.New(t)
	v.Resize(n)
	copy(v.Data, laneOf(r, r.IntN(len(shapes)), n))
	switch {
	case t.Array:
		v.Elems = randomVector(r, t.Elem(), 20)
		for row := range v.Data {
			v.Data[row] = vector.Span(r.IntN(15), r.IntN(5))
		}
	case t.HoldsBytes():
		for row, x := range v.Data {
			v.SetString(row, strings.Repeat(fmt.Sprint(x%50), int(x&3)))
		}
	case t.IsFloat() && r.IntN(4) > 0:
		divisor := math.Pow10(r.IntN(12))
		for row, x := range v.Data {
			v.Floats()[row] = float64(x) / divisor
		}
		if n > 0 && r.IntN(2) == 0 {
			v.Floats()[r.IntN(n)] = [...]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1)}[r.IntN(4)]
		}
	case t.Kind == types.IntervalKind, t.Kind == types.NumericKind && r.IntN(2) == 0:
		for row := range v.EnsureHigh() {
			v.High[row] = r.Int64N(5) - 2
		}
	}
	if t.Is(types.NumericKind) {
		v.Scale = 3
		if r.IntN(3) == 0 {
			for row := range v.EnsureScales() {
				v.Scales[row] = int16(r.IntN(60))
			}
		}
	}
	for row, percent := 0, [...]int{0, 0, 20, 100}[r.IntN(4)]; row < n; row++ {
		if r.IntN(100) < percent {
			v.SetNull(row)
		}
	}
	return v
}

var scalars = []types.Type{types.Int8, types.Float8, types.Numeric, types.Text, types.Interval}

func values(v *vector.Vector) []vector.Value {
	all := make([]vector.Value, v.Len())
	for row := range all {
		all[row] = v.Value(row)
	}
	return all
}

func TestBlocksRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var encoder Encoder
	var decoder Decoder
	for _, scalar := range scalars {
		for _, typ := range []types.Type{scalar, scalar.ArrayOf()} {
			decoded := vector.New(typ)
			for range 200 {
				v := randomVector(r, typ, [...]int{0, 1, 2, 7, 8, 9, 100, 333}[r.IntN(8)])
				var w codec.Writer
				encoder.Plain(&w, v)
				reader := codec.NewReader(w.Bytes)
				decoder.Block(reader, decoded, v.Len(), nil)
				require.NoError(t, reader.End())
				require.Equal(t, values(v), values(decoded))
				for row := 0; decoded.Const && row < v.Len(); row++ {
					require.Equal(t, decoded.Value(0), decoded.Value(row))
				}
				cut := codec.NewReader(w.Bytes[:r.IntN(len(w.Bytes))])
				decoder.Block(cut, vector.New(typ), v.Len(), nil)
				require.Error(t, cut.End())
			}
		}
	}
}

func TestLanesAreCompact(t *testing.T) {
	const overhead = 32
	for i, shape := range shapes {
		lane := laneOf(rand.New(rand.NewPCG(1, 2)), i, BlockRows)
		var w codec.Writer
		new(Encoder).ints(&w, lane)
		require.LessOrEqual(t, float64(len(w.Bytes)), shape.bytes*BlockRows+overhead, shape.name)
		decoded := make([]int64, BlockRows)
		new(Decoder).ints(codec.NewReader(w.Bytes), decoded)
		require.Equal(t, lane, decoded, shape.name)
	}
}

func TestKernelsAgreeWithThePortableOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		packed := make([]byte, 8*n)
		for i := range packed {
			packed[i] = byte(r.Uint32())
		}
		same := func(fast, portable func([]int64)) {
			got := make([]int64, n+1) // the last is a sentinel
			for i := range got {
				got[i] = r.Int64N(2*maxScaled-1) - maxScaled + 1
			}
			want := slices.Clone(got)
			fast(got[:n])
			portable(want[:n])
			require.Equal(t, want, got)
		}
		for _, step := range []int64{1, 1000, math.MaxUint32, math.MaxUint32 + 1, -3} {
			base := int64(r.Uint64())
			for _, width := range []int{1, 2, 4, 8} {
				same(func(l []int64) { widen(l, packed, width, base, step) }, func(l []int64) { widenPortable(l, packed, width, base, step) })
			}
			same(func(l []int64) { ramp(l, base, step) }, func(l []int64) { rampPortable(l, base, step) })
		}
		same(func(l []int64) { divide(l, 1000) }, func(l []int64) { dividePortable(l, 1000) })
		same(accumulate, func(l []int64) { accumulatePortable(l, 0) })
	}
}

func TestCodeGivesOneSortedDictionary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	coded := &vector.Vector{Type: types.Text, Data: []int64{2, 0, 2}, Dict: vector.NewDictionary([]string{"z", "unused", "a"})}
	texts := []*vector.Vector{randomVector(r, types.Text, 300), coded, randomVector(r, types.Text, 300)}
	result := Code(texts, 1000)
	for i, v := range result {
		require.Same(t, result[0].Dict, v.Dict)
		require.Equal(t, values(texts[i]), values(v))
	}
	require.True(t, result[0].Dict.Sorted)
	require.Nil(t, Code(texts, 1))

	var w codec.Writer
	var cache DictionaryCache
	new(Encoder).Dictionary(&w, result[0].Dict)
	first, err := cache.Decode(w.Bytes)
	require.NoError(t, err)
	require.Equal(t, values(result[0].Dict.Entries()), values(first.Entries()))
	second, err := cache.Decode(slices.Clone(w.Bytes))
	require.NoError(t, err)
	require.Same(t, first, second)
}

func TestSummariesAgreeWithComparingEveryRow(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		typ := scalars[r.IntN(len(scalars))]
		whole := randomVector(r, typ, 2+r.IntN(6))
		cut := 1 + r.IntN(whole.Len()-1)
		s := Summarize([][]*vector.Vector{{whole.Slice(0, cut), whole.Slice(cut, whole.Len())}})[0]
		require.Equal(t, whole.HasNulls(), s.HasNulls)
		all := values(whole)
		require.Equal(t, slices.IsSortedFunc(all, Compare), s.Ascending)
		require.Equal(t, []vector.Value{all[0], all[len(all)-1]}, []vector.Value{s.First, s.Last})
		if all = slices.DeleteFunc(all, func(x vector.Value) bool { return x.Null }); len(all) == 0 {
			all = []vector.Value{vector.Null(typ)}
		}
		require.Zero(t, Compare(slices.MinFunc(all, Compare), s.Min))
		require.Zero(t, Compare(slices.MaxFunc(all, Compare), s.Max))

		var w codec.Writer
		s.Write(&w)
		require.Equal(t, s, ReadSummary(codec.NewReader(w.Bytes)))
	}
}

func TestEqualValuesHashAlike(t *testing.T) {
	numeric := func(n int64, scale int16) vector.Value {
		return vector.Value{Type: types.Numeric, Lane: n, High: n >> 63, Scale: scale}
	}
	hash := func(x vector.Value, rescale int8) uint64 {
		v, err := x.Vector()
		require.NoError(t, err)
		v.Rescale(v.Scale + rescale)
		hashes := []uint64{0}
		MixHashes(hashes, v)
		return hashes[0]
	}
	require.Equal(t, hash(numeric(-15, 1), 0), hash(numeric(-15, 1), 30))
	require.Equal(t, hash(numeric(0, 0), 0), hash(numeric(0, 5), 0))
	require.NotEqual(t, hash(numeric(15, 1), 0), hash(numeric(-15, 1), 0))
	require.Equal(t, hash(vector.FloatValue(0), 0), hash(vector.FloatValue(math.Copysign(0, -1)), 0))
	require.Equal(t, hash(vector.FloatValue(math.NaN()), 0), hash(vector.FloatValue(-math.NaN()), 0))
	require.Equal(t,
		hash(vector.Value{Type: types.Interval, High: vector.PackMonthsDays(1, 0)}, 0),
		hash(vector.Value{Type: types.Interval, High: vector.PackMonthsDays(0, 29), Lane: 86400e6}, 0))
}

func BenchmarkDecode(b *testing.B) {
	run := func(name string, v *vector.Vector) {
		var w codec.Writer
		new(Encoder).Plain(&w, v)
		b.Run(name, func(b *testing.B) {
			var decoder Decoder
			for into := vector.New(v.Type); b.Loop(); {
				decoder.Block(codec.NewReader(w.Bytes), into, BlockRows, nil)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/BlockRows, "ns/value")
		})
	}
	r := rand.New(rand.NewPCG(1, 2))
	for i, shape := range shapes {
		run(shape.name, &vector.Vector{Type: types.Int8, Data: laneOf(r, i, BlockRows)})
	}
	prices := &vector.Vector{Type: types.Float8, Data: make([]int64, BlockRows)}
	for row := range prices.Data {
		prices.Floats()[row] = float64(r.IntN(50000)) / 100
	}
	run("prices", prices)
	prices.SetNull(1)
	run("nullable prices", prices)
}

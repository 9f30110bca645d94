package aggregate

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/order/ordertest"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// The values themselves are checked against PostgreSQL's in the regression files. These tests check that every
// way of computing a call gives what one accumulator gives for the same rows.

func TestResolve(t *testing.T) {
	money := types.Type{Kind: types.NumericKind, Precision: 10, Scale: 2}
	for _, c := range []struct {
		name string
		args []types.Type
		want types.Type
	}{
		{"count", nil, types.Int8},
		{"sum", []types.Type{types.Int4}, types.Int8},
		{"sum", []types.Type{types.Int8}, types.Numeric},
		{"sum", []types.Type{money}, types.Type{Kind: types.NumericKind, Scale: 2}},
		{"avg", []types.Type{types.Float4}, types.Float8},
		{"max", []types.Type{types.Unknown}, types.Text},
		{"corr", []types.Type{types.Int4, money}, types.Float8},
		{"percentile_disc", []types.Type{types.Numeric.ArrayOf(), types.Date}, types.Date.ArrayOf()},
	} {
		f, err := Resolve(c.name, c.args)
		require.NoError(t, err, c.name)
		require.Equal(t, c.want, f.Result, c.name)
	}
	_, err := Resolve("sum", []types.Type{types.Text})
	require.Equal(t, sqlerr.UndefinedFunction, sqlerr.From(err).Code)
}

// randomCall returns a call and n rows for it. No sum of its floats is rounded, and no variance overflows.
func randomCall(t *testing.T, r *rand.Rand, n int) (Call, *vector.Batch) {
	for {
		name := Names()[r.IntN(len(Names()))]
		args := make([]types.Type, r.IntN(3))
		for i := range args {
			args[i] = ordertest.Types[r.IntN(len(ordertest.Types))]
		}
		if strings.HasPrefix(name, "percentile") {
			args = []types.Type{types.Float8, ordertest.Types[r.IntN(len(ordertest.Types))]}
		}
		f, err := Resolve(name, args)
		if err != nil || !slices.Equal(f.Args, args) {
			continue
		}
		// The other aggregates of JSON share json_agg's code, and refuse the NULL keys and zero bytes of these rows.
		refuses := f.Result.IsJSON() && f.newCompute != nil && name != "json_agg"
		if _, rounds := f.method.(folding[moments]); rounds || refuses {
			continue
		}
		call, rows := Call{Func: f, Distinct: len(args) > 0 && !f.WithinGroup && r.IntN(3) == 0}, &vector.Batch{Len: n}
		for _, arg := range args {
			shape := ordertest.RandomShape(r, arg)
			shape.Wide = shape.Wide && arg != types.Float8 && !strings.HasPrefix(name, "var")
			rows.Cols = append(rows.Cols, shape.Column(r, n))
		}
		if f.percentile != nil && !f.SortsArgument {
			require.NoError(t, rows.Cols[0].Fill(vector.FloatValue(r.Float64()), n))
		}
		if f.SortsArgument {
			call.OrderBy, rows.Cols = []order.Direction{{}}, append(rows.Cols, rows.Cols[0])
		} else if f.WithinGroup || len(args) > 0 && r.IntN(4) == 0 {
			call.OrderBy, rows.Cols = []order.Direction{{Desc: r.IntN(2) == 0}}, append(rows.Cols, rows.Cols[len(args)-1])
		}
		t.Logf("%s%v %+v", name, args, call)
		return call, rows
	}
}

func plainly(t *testing.T, call Call, rows *vector.Batch, chosen []int32) string {
	picked, out, a := vector.NewBatch(rows.Types()), vector.New(call.Func.Result), call.NewAccumulator()
	picked.Gather(rows, chosen)
	a.Grow(1)
	require.NoError(t, a.Update(make([]int32, picked.Len), picked.Cols))
	require.NoError(t, a.Finish(0, 1, out))
	return ordertest.Texts(out)[0]
}

// randomFrames returns frames that slide, grow, follow each other or lie anywhere, in up to three parts.
func randomFrames(r *rand.Rand, count, n int) []Spans {
	parts, style, width := make([]Spans, 1+r.IntN(5)/3*r.IntN(3)), r.IntN(4), r.IntN(n+1)
	for i := range count {
		step := i * n / count
		start, end := [...]int{step, 0, step, r.IntN(n + 1)}[style], [...]int{step + width, step, step + n/count, r.IntN(n + 1)}[style]
		for p := range parts {
			parts[p].Starts, parts[p].Ends = append(parts[p].Starts, int32(min(start, n))), append(parts[p].Ends, int32(min(end, n)))
			start = max(start, end) + r.IntN(3)
			end = start + r.IntN(50)
		}
	}
	return parts
}

func TestRangesAgreeWithAccumulators(t *testing.T) {
	for seed := range uint64(500) {
		t.Run("", func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			call, rows := randomCall(t, r, r.IntN(300))
			ranges, out := call.NewRanges(t.Context()), vector.New(call.Func.Result)
			ranges.Load(rows.Cols, rows.Len)
			for range 2 {
				parts := randomFrames(r, 24, rows.Len)
				require.NoError(t, ranges.Eval(parts, out))
				for i, got := range ordertest.Texts(out) {
					var chosen []int32
					for _, part := range parts {
						for row := part.Starts[i]; row < part.Ends[i]; row++ {
							chosen = append(chosen, row)
						}
					}
					require.Equal(t, plainly(t, call, rows, chosen), got, "frame %d of %v", i, parts)
				}
			}
		})
	}
}

func TestMergedGroupsAgreeWithOneGroup(t *testing.T) {
	const groups = 5
	for seed := range uint64(500) {
		t.Run("", func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			call, rows := randomCall(t, r, r.IntN(300))
			total, part, view := call.NewAccumulator(), call.NewAccumulator(), vector.NewBatch(rows.Types())
			total.Grow(groups)
			members := make([][]int32, groups)
			for from := 0; from < rows.Len; from += view.Len {
				view.View(rows, from, min(from+r.IntN(30), rows.Len))
				ids, oneGroup := make([]int32, view.Len), r.IntN(3) == 0
				for i := range ids {
					if !oneGroup {
						ids[i] = r.Int32N(groups)
					}
					members[groups-1-ids[i]] = append(members[groups-1-ids[i]], int32(from+i))
				}
				part.Reset()
				part.Grow(groups)
				if oneGroup {
					require.NoError(t, part.UpdateGroup(0, view.Cols, view.Len))
				} else {
					require.NoError(t, part.Update(ids, view.Cols))
				}
				require.NoError(t, total.Merge(part, []int32{0, 1, 2, 3, 4}, []int32{4, 3, 2, 1, 0}))
			}
			out := vector.New(call.Func.Result)
			require.NoError(t, total.Finish(0, groups, out))
			for group, got := range ordertest.Texts(out) {
				require.Equal(t, plainly(t, call, rows, members[group]), got)
			}
		})
	}
}

// countingFold counts the rows that it is asked to read.
type countingFold struct {
	countFold
	read *int
}

func (f countingFold) addRange(state *int64, args []*vector.Vector, from, to int) {
	*f.read += to - from
	f.countFold.addRange(state, args, from, to)
}

func TestSlidingCostDoesNotGrowWithWidth(t *testing.T) {
	const n, width = 20_000, 5_000
	var read int
	ranges, out := folding[int64]{countingFold{read: &read}}.newRanges(), vector.New(types.Int8)
	var frames Spans
	for start := range int32(n - width) {
		frames.Starts, frames.Ends = append(frames.Starts, start), append(frames.Ends, start+width)
	}
	ranges.Load(nil, n)
	require.NoError(t, ranges.Eval([]Spans{frames}, out))
	require.Equal(t, slices.Repeat([]int64{width}, n-width), out.Data)
	require.LessOrEqual(t, read, 3*n)
}

func TestMergedMomentsAgreeWithOnePass(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var whole, merged moments
	for range 20 {
		var part moments
		for range r.IntN(9) {
			x, y := 1e6+r.Float64(), r.NormFloat64()
			whole.take(x, y)
			part.take(x, y)
		}
		momentsFold{}.merge(&merged, &part)
	}
	require.InEpsilonSlice(t, []float64{whole.n, whole.xx, whole.yy, whole.xy}, []float64{merged.n, merged.xx, merged.yy, merged.xy}, 1e-6)
}

func TestCostlyRangesAreCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	column := ordertest.Shape{Type: types.Int8, Distinct: 9}.Column(rand.New(rand.NewPCG(1, 3)), 100)
	for _, name := range []string{"array_agg", "bit_xor"} {
		f, err := Resolve(name, []types.Type{types.Int8})
		require.NoError(t, err)
		ranges := Call{Func: f, Distinct: true}.NewRanges(ctx)
		ranges.Load([]*vector.Vector{column}, column.Len())
		require.ErrorIs(t, ranges.Eval([]Spans{{[]int32{0}, []int32{100}}}, vector.New(f.Result)), context.Canceled)
	}
}

func TestShortVariancesAgreeWithLongOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for range 5000 {
		v := &vector.Vector{Type: types.Numeric, Scale: int8(r.IntN(4))}
		for width := r.Int64N(1<<r.IntN(56)) + 1; v.Len() < 2 || r.IntN(4) > 0; {
			v.Data = append(v.Data, r.Int64N(width)-width/3)
		}
		var m exactMoments
		fold := exactSpreadFold{spread{root: r.IntN(2) == 0}}
		fold.addRange(&m, []*vector.Vector{v}, 0, v.Len())
		want, err := fold.ofLong(&m, m.count-1, v.Scale)
		require.NoError(t, err)
		got, err := fold.of(&m, m.count-1, v.Scale)
		require.NoError(t, err)
		require.Equal(t, want.Trim(0), got.Trim(0), "%v at scale %d", v.Data, v.Scale)
	}
}

package eval

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/decimal"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

func newEnv() *Env { return &Env{Context: context.Background(), Functions: &function.Env{}} }

func mapValues[T any](inputs []T, f func(T) vector.Value) []vector.Value {
	values := make([]vector.Value, len(inputs))
	for i, input := range inputs {
		values[i] = f(input)
	}
	return values
}

func numeric(text string) vector.Value {
	d, _ := decimal.Parse(text)
	return d.Value()
}

func interval(parts [3]int64) vector.Value {
	return vector.Value{Type: types.Interval, High: vector.PackMonthsDays(int32(parts[0]), int32(parts[1])), Lane: parts[2]}
}

// Each list ends with the values that a kernel cannot take, so that a prefix of it stays on the fast path.
var samples = [][]vector.Value{
	mapValues([]int64{0, 1, -1, 2, math.MinInt64, math.MaxInt64}, vector.IntValue),
	mapValues([]float64{0, math.Copysign(0, -1), 1.5, -2, math.NaN(), -math.NaN(), math.Inf(1), math.Inf(-1)}, vector.FloatValue),
	mapValues([]string{"1", "-3", "1.0", "0.25", "-0.001", "922337203685477580", "-92233720368547758080", "1e-17"}, numeric),
	mapValues([][3]int64{{0, 0, 5}, {0, 1, 0}, {0, 0, 86_400_000_000}, {1, -29, 0}, {-1, 0, 1}, {1 << 30, 0, 0}, {0, 0, math.MinInt64}}, interval),
	mapValues([]string{"b", "", "d", "ab", "a", "c", "é"}, vector.TextValue),
}

// randomColumn draws from a prefix of values. A text column may get a dictionary, which may be sorted.
func randomColumn(t *testing.T, random *rand.Rand, values []vector.Value, n int) *vector.Vector {
	v, values, nulls := vector.New(values[0].Type), values[:1+random.IntN(len(values))], random.IntN(2) == 0
	for range n {
		value := values[random.IntN(len(values))]
		value.Null = nulls && random.IntN(5) == 0
		require.NoError(t, v.AppendValue(value))
	}
	if v.Type == types.Text && random.IntN(4) > 0 {
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Text)
		}
		if random.IntN(2) == 0 {
			slices.Sort(texts)
		}
		for row := range v.Data {
			v.Data[row] = int64(max(0, slices.Index(texts, string(v.Text(row)))))
		}
		v.Dict = vector.NewDictionary(texts)
	}
	return v
}

// compareValues is the definition of the comparisons.
func compareValues(op compare.Op, a *vector.Vector, i int, b *vector.Vector, j int) vector.Value {
	if op < compare.NotDistinct && (a.IsNull(i) || b.IsNull(j)) {
		return vector.Null(types.Bool)
	}
	order := vector.Compare(a, i, b, j)
	return vector.BoolValue([...]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0, order == 0, order != 0}[op])
}

func TestComparisonsAgreeWithOrdering(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 2500 {
		values, op := samples[trial%len(samples)], compare.Op(random.IntN(8))
		columns := []plan.Column{{ID: 1, Type: values[0].Type}, {ID: 2, Type: values[0].Type}}
		operands, fixed := []plan.Expr{columns[0].Ref(), columns[1].Ref()}, random.IntN(3)
		constant := randomColumn(t, random, values, 1)
		if fixed < 2 {
			operands[fixed] = &plan.Const{Value: constant.Value(0)}
		}
		expr, err := Compile(&plan.Compare{Op: op, Left: operands[0], Right: operands[1]}, columns, newEnv())
		require.NoError(t, err)
		for range 3 {
			n := []int{0, 1, 63, 64, 65, 200}[random.IntN(6)]
			a, b := randomColumn(t, random, values, n), randomColumn(t, random, values, n)
			if a.Dict != nil && random.IntN(2) == 0 {
				b = a.Clone()
				slices.Reverse(b.Data)
			}
			got, err := expr.Eval(&vector.Batch{Cols: []*vector.Vector{a, b}, Len: n})
			require.NoError(t, err)
			require.Equal(t, n, got.Len())
			for row := range n {
				sides, rows := [3]*vector.Vector{a, b}, [3]int{row, row}
				sides[fixed], rows[fixed] = constant, 0
				want := compareValues(op, sides[0], rows[0], sides[1], rows[1])
				if have := got.Value(row); have.Null != want.Null || have.Lane != want.Lane {
					require.Equal(t, want, have, "trial %d: %v op %d %v", trial, sides[0].Value(rows[0]), op, sides[1].Value(rows[1]))
				}
			}
		}
	}
}

func TestWideKernelsAgreeWithPortable(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 400 {
		kernel, n := bitKernel(trial%4), 64+random.IntN(300)
		a := lanes{randomColumn(t, random, samples[kernel/2], n).Data, random.IntN(3) == 0}
		b := lanes{randomColumn(t, random, samples[kernel/2], n).Data, random.IntN(3) == 0}
		got, want := make(vector.Bitmap, vector.BitmapWords(n)), make(vector.Bitmap, vector.BitmapWords(n))
		kernel.run(got, a, b, n)
		kernel.runPortable(want, a, b, 0, n)
		require.Equal(t, want, got, "trial %d", trial)
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, values := range samples {
		b.Run(fmt.Sprint(values[0].Type), func(b *testing.B) {
			v, column := vector.New(values[0].Type), plan.Column{ID: 1, Type: values[0].Type}
			for row := range vector.DefaultBatchRows {
				require.NoError(b, v.AppendValue(values[row%4]))
			}
			less := &plan.Compare{Op: compare.Less, Left: column.Ref(), Right: &plan.Const{Value: values[2]}}
			condition, err := CompileCondition(less, []plan.Column{column}, newEnv())
			batch := &vector.Batch{Cols: []*vector.Vector{v}, Len: v.Len()}
			for b.Loop() && err == nil {
				_, err = condition.Test(batch)
			}
			require.NoError(b, err)
		})
	}
}

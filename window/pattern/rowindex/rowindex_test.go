package rowindex

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// randomColumn returns whole numbers below count, and its NULL rows.
func randomColumn(random *rand.Rand, space *Workspace, count int) ([]float64, *Marks) {
	column := space.Numbers(1 + random.IntN([]int{10, 100, 6000}[random.IntN(3)]))
	nulls, nullShare := space.NewMarks(space.Words(len(column))), []float64{0, 0.001, 0.5, 0.999}[random.IntN(4)]
	for row := range column {
		column[row] = float64(random.IntN(count))
		if random.Float64() < nullShare {
			column[row] = Null
			nulls.Words[row>>6] |= 1 << (row & 63)
		}
	}
	return column, nulls
}

func randomRange(random *rand.Rand, rows int) Range {
	from := random.IntN(rows)
	return Range{From: from, To: from + random.IntN(rows-from+1), Backward: random.IntN(2) == 0}
}

func TestTreeAgreesWithAScan(t *testing.T) {
	space := &Workspace{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		space.Reset()
		count := []int{3, 100, 20000}[random.IntN(3)]
		column, nulls := randomColumn(random, space, count)
		tree := space.NewTree(column, nulls)
		if seed%2 == 0 {
			tree.HoldsIdentities(count)
		}
		if seed%3 == 0 {
			tree.countScan(3 * len(column))
			tree.astray = math.MaxInt32
		}
		for range 400 {
			r, bound := randomRange(random, len(column)), float64(random.IntN(count))
			band := []Band{
				{AtLeast: bound, AtMost: bound}, {AtLeast: bound - 0.5, AtMost: bound + 1},
				{AtLeast: float64(count - 2), AtMost: math.Inf(1)}, {AtLeast: math.Inf(-1), AtMost: 1},
				{AtLeast: float64(count - 1), AtMost: 0, Either: true}, {AtLeast: math.Inf(1), AtMost: bound, Either: true},
			}[random.IntN(6)]
			band.Nulls = random.IntN(3) == 0
			want, low, high := NoRow, math.Inf(1), math.Inf(-1)
			for row := r.From; row < r.To; row++ {
				above, below := column[row] >= band.AtLeast, column[row] <= band.AtMost
				holds := above && below || band.Either && (above || below) || band.Nulls && nulls.Has(row)
				if holds && (want == NoRow || r.Backward) {
					want = row
				}
				if !nulls.Has(row) {
					low, high = min(low, column[row]), max(high, column[row])
				}
			}
			require.Equal(t, want, tree.Find(r, &band), "seed %d: %+v in %+v", seed, band, r)
			gotLow, gotHigh := tree.Extremes(r.From, r.To)
			if low > high {
				require.True(t, math.IsNaN(gotLow) && math.IsNaN(gotHigh), "seed %d: %+v", seed, r)
			} else {
				require.Equal(t, [2]float64{low, high}, [2]float64{gotLow, gotHigh}, "seed %d: %+v", seed, r)
			}
		}
	}
}

func TestFindAllAgreesWithFind(t *testing.T) {
	space := &Workspace{}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		space.Reset()
		column, nulls := randomColumn(random, space, 100)
		for row := 0; seed%4 < 2 && row < len(column); row++ {
			column[row] += float64(row * 30) // a long staircase
		}
		tree := space.NewTree(column, nulls)
		var rows, limits, want []int32
		var atLeast, atMost []float64
		for row := random.IntN(len(column)); row < len(column) && len(rows) < 300; row += random.IntN(3) {
			bound := column[random.IntN(len(column))]
			band := []Band{{AtLeast: bound, AtMost: math.Inf(1)}, {AtLeast: math.Inf(-1), AtMost: bound}}[seed%2]
			limit := row + random.IntN(len(column)-row+1)
			found := tree.Find(Range{From: row, To: limit}, &band)
			if found == NoRow {
				found = limit
			}
			rows, limits, want = append(rows, int32(row)), append(limits, int32(limit)), append(want, int32(found))
			atLeast, atMost = append(atLeast, band.AtLeast), append(atMost, band.AtMost)
		}
		tree.FindAll(rows, limits, atLeast, atMost, false)
		require.Equal(t, want, rows, "seed %d", seed)
	}
}

func TestKernelsAgreeWithPlainLoops(t *testing.T) {
	space := &Workspace{}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		a, _ := randomColumn(random, space, 100)
		n := min(len(a), 40)
		lanes, b := make([]int64, n), make([]float64, n)
		for i := range lanes {
			lanes[i] = random.Int64() >> (11 + seed%5) * int64(1-i%2*2)
		}
		low, high := Convert(b, lanes)
		require.Equal(t, [2]float64{float64(slices.Min(lanes)), float64(slices.Max(lanes))}, [2]float64{low, high})
		sums, quotients, maxima, best := make([]float64, n), make([]float64, n), make([]float64, n), []float64{Null, 30}[seed%2]
		Combine(sums, 2, a, -1, b)
		Divide(quotients, 3, a, 0.5, b)
		last := RunningMaximum(maxima, a, best)
		for i, lane := range lanes {
			if math.IsNaN(best) || a[i] > best {
				best = a[i]
			}
			want := []float64{float64(lane), 2*a[i] - float64(lane), (a[i] + 3) / (float64(lane) + 0.5), best}
			require.Equal(t, fmt.Sprint(want), fmt.Sprint([]float64{b[i], sums[i], quotients[i], maxima[i]}), "seed %d", seed)
		}
		require.Equal(t, Key(best), Key(last))
	}
}

func TestRunningSumsAndWindowMaximaAgreeWithPlainLoops(t *testing.T) {
	space, windows := &Workspace{}, &Maxima{}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		numbers, _ := randomColumn(random, space, 100)
		numbers = numbers[:min(len(numbers), 90)]
		width := 1 + random.IntN(len(numbers))
		var offsets []int32
		var want []float64
		for offset := 0; offset+width <= len(numbers); offset += 1 + random.IntN(1+int(seed%2)) {
			_, greatest := (&level{numbers, numbers}).extremes(offset, offset+width)
			offsets, want = append(offsets, int32(offset)), append(want, greatest)
		}
		got := make([]float64, len(offsets))
		windows.Find(numbers, width, offsets, got)
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(got), "seed %d", seed)

		present := slices.DeleteFunc(numbers, math.IsNaN)
		sums, sum := make([]float64, len(present)), 0.0
		RunningSum(sums, present)
		for i, number := range present {
			sum += number
			require.Equal(t, sum, sums[i], "seed %d", seed)
		}
	}
}

func TestDistinctAgreesWithASet(t *testing.T) {
	space := &Workspace{}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		space.Reset()
		count := []int{3, 100, 20000}[random.IntN(3)]
		column, _ := randomColumn(random, space, count)
		var counted *Marks
		if seed%2 == 0 {
			counted = space.NewMarks(space.Words(len(column)))
			for i := range counted.Words {
				counted.Words[i] = random.Uint64()
			}
		}
		distinct := space.NewDistinct(column, count, counted)
		for range 100 {
			r, seen := randomRange(random, len(column)), map[float64]bool{}
			for row := r.From; row < r.To; row++ {
				if !math.IsNaN(column[row]) && (counted == nil || counted.Has(row)) {
					seen[column[row]] = true
				}
			}
			require.Equal(t, len(seen), distinct.Count(r.From, r.To), "seed %d: %+v", seed, r)
		}
	}
}

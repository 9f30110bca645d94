package aggregate

import (
	"math"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
)

var errFloatOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// floatSum is the state of sum and avg over floats. A total that is not finite, of inputs that all are, overflowed.
type floatSum struct {
	total     float64
	count     int64
	nonFinite bool
}

type floatSumFold struct {
	average bool
	single  bool // the total is rounded to a real at every step
}

func (f floatSumFold) take(s *floatSum, x float64, count int64, nonFinite bool) {
	if s.count > 0 {
		x += s.total
	}
	if f.single {
		x = float64(float32(x))
	}
	s.total, s.count, s.nonFinite = x, s.count+count, s.nonFinite || nonFinite
}

func (f floatSumFold) add(states []floatSum, groups []int32, args []*vector.Vector) {
	for row, x := range args[0].Floats()[:len(groups)] {
		f.take(&states[groups[row]], x, 1, !isFinite(x))
	}
}

func (f floatSumFold) addRange(state *floatSum, args []*vector.Vector, from, to int) {
	values := args[0].Floats()[from:to]
	if !f.single {
		total := values[0]
		if state.count > 0 {
			total += state.total
		}
		for _, x := range values[1:] {
			total += x
		}
		if isFinite(total) {
			state.total, state.count = total, state.count+int64(len(values))
			return
		}
	}
	for _, x := range values {
		f.take(state, x, 1, !isFinite(x))
	}
}

func (f floatSumFold) merge(into, later *floatSum) {
	if later.count > 0 {
		f.take(into, later.total, later.count, later.nonFinite)
	}
}

func (f floatSumFold) finish(states []floatSum, out *vector.Vector) error {
	out.Resize(len(states))
	results := out.Floats()
	for i, s := range states {
		switch {
		case s.count == 0:
			out.SetNull(i)
		case !isFinite(s.total) && !s.nonFinite:
			return errFloatOverflow
		case f.average:
			results[i] = (s.total + 0) / float64(s.count) // adding zero turns -0 into 0
		default:
			results[i] = s.total
		}
	}
	return nil
}

// moments is the state of the statistics over floats: the sums, and the sums of the products of the deviations
// from the means. It is updated by the method of Youngs and Cramer, which loses little to cancellation.
// The conversions keep the compiler from fusing operations, so that every machine rounds alike.
type moments struct {
	n, x, y, xx, yy, xy float64
	nonFinite           bool
}

func (m *moments) take(x, y float64) {
	m.n, m.x, m.y = m.n+1, m.x+x, m.y+y
	m.nonFinite = m.nonFinite || !isFinite(x) || !isFinite(y)
	if m.n > 1 {
		dx, dy, scale := float64(x*m.n)-m.x, float64(y*m.n)-m.y, 1/(m.n*(m.n-1))
		m.xx += float64(dx * dx * scale)
		m.yy += float64(dy * dy * scale)
		m.xy += float64(dx * dy * scale)
		return
	}
	m.xx, m.yy, m.xy = math.Abs(x*0), math.Abs(y*0), math.Abs(x*0*y) // NaN where an input is not finite
}

// statistic computes a result from the moments of at least one row, or reports that it has none.
type statistic func(m *moments) (result float64, defined bool)

// momentsFold takes (y, x), or one argument that is both.
type momentsFold struct{ statistic statistic }

func (momentsFold) add(states []moments, groups []int32, args []*vector.Vector) {
	ys, xs := args[0].Floats(), args[len(args)-1].Floats()
	for row, group := range groups {
		states[group].take(xs[row], ys[row])
	}
}

func (momentsFold) addRange(state *moments, args []*vector.Vector, from, to int) {
	ys, xs := args[0].Floats(), args[len(args)-1].Floats()
	for row := from; row < to; row++ {
		state.take(xs[row], ys[row])
	}
}

func (momentsFold) merge(a, b *moments) {
	switch {
	case a.n == 0:
		*a = *b
	case b.n > 0:
		n, dx, dy := a.n+b.n, a.x/a.n-b.x/b.n, a.y/a.n-b.y/b.n
		*a = moments{
			n: n, x: a.x + b.x, y: a.y + b.y,
			xx:        a.xx + b.xx + a.n*b.n*dx*dx/n,
			yy:        a.yy + b.yy + a.n*b.n*dy*dy/n,
			xy:        a.xy + b.xy + a.n*b.n*dx*dy/n,
			nonFinite: a.nonFinite || b.nonFinite,
		}
	}
}

func (f momentsFold) finish(states []moments, out *vector.Vector) error {
	out.Resize(len(states))
	for i := range states {
		m, defined := &states[i], false
		if !m.nonFinite && !(isFinite(m.x) && isFinite(m.y) && isFinite(m.xx) && isFinite(m.yy) && isFinite(m.xy)) {
			return errFloatOverflow
		}
		if m.n > 0 {
			out.Floats()[i], defined = f.statistic(m)
		}
		if !defined {
			out.SetNull(i)
		}
	}
	return nil
}

// spread is one of the variances and standard deviations.
type spread struct{ sample, root bool }

func (s spread) ofMoments(m *moments) (float64, bool) {
	freedom := m.n - float64(vector.BoolLane(s.sample))
	if s.root {
		return math.Sqrt(m.xx / freedom), freedom > 0
	}
	return m.xx / freedom, freedom > 0
}

// regressions are the statistics of two variables.
var regressions = []struct {
	name, doc string
	statistic statistic
}{
	{"corr", "the correlation coefficient", func(m *moments) (float64, bool) {
		return m.xy / math.Sqrt(m.xx*m.yy), m.xx != 0 && m.yy != 0
	}},
	{"covar_pop", "the population covariance", func(m *moments) (float64, bool) { return m.xy / m.n, true }},
	{"covar_samp", "the sample covariance", func(m *moments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 }},
	{"regr_avgx", "the mean of x", func(m *moments) (float64, bool) { return m.x / m.n, true }},
	{"regr_avgy", "the mean of y", func(m *moments) (float64, bool) { return m.y / m.n, true }},
	{"regr_intercept", "the intercept of the least-squares line", func(m *moments) (float64, bool) {
		return (m.y - m.x*m.xy/m.xx) / m.n, m.xx != 0
	}},
	{"regr_r2", "the square of the correlation coefficient", func(m *moments) (float64, bool) {
		if m.yy == 0 {
			return 1, m.xx != 0
		}
		return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
	}},
	{"regr_slope", "the slope of the least-squares line", func(m *moments) (float64, bool) { return m.xy / m.xx, m.xx != 0 }},
	{"regr_sxx", "the sum of the squared deviations of x", func(m *moments) (float64, bool) { return m.xx, true }},
	{"regr_sxy", "the sum of the products of the deviations", func(m *moments) (float64, bool) { return m.xy, true }},
	{"regr_syy", "the sum of the squared deviations of y", func(m *moments) (float64, bool) { return m.yy, true }},
}

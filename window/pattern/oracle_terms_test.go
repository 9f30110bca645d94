package pattern_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
)

// The oracle computes with small numbers in floats, where NaN stands for NULL.
var null = math.NaN()

// view is a match as an expression sees it.
type view struct {
	rows     []row // of the partition
	match    *rprtest.Match
	end      int // of the running view
	from, to int // what PREV and NEXT can reach
}

func (v view) rowsOf(set rpr.Set, final bool) []int {
	rows := v.match.Rows(set)
	if !final {
		rows = slices.DeleteFunc(rows, func(row int) bool { return row >= v.end })
	}
	return rows
}

// term is a random expression, as SQL and as a function.
type term struct {
	sql  string
	eval func(view) float64
}

// terms makes random expressions for one pattern.
type terms struct {
	rprtest.Generator
	variables map[string]rpr.Set // "" is the universal one
	names     []string
	measure   bool // whether FINAL is allowed
	numbered  bool // whether MATCH_NUMBER is
}

func pick[T any](g rprtest.Generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g terms) variable() (name, prefix string, set rpr.Set) {
	name = pick(g.Generator, g.names...)
	if g.IntN(3) == 0 {
		return "", "", nil
	}
	return name, name + ".", g.variables[name]
}

func (g terms) semantics() (string, bool) {
	if g.measure && g.IntN(2) == 0 {
		return "FINAL ", true
	}
	return "", false
}

// navigation reads a column or, as a number, a label.
func (g terms) navigation(column string) term {
	name, prefix, set := g.variable()
	keyword, final := g.semantics()
	first, logical, physical := g.IntN(3) == 0, pick(g.Generator, 0, 0, 0, 1, 2), pick(g.Generator, 0, 0, 0, -1, -1, -2, 1)
	arg, read := prefix+column, func(v view, row int) float64 { return v.rows[row].x }
	switch kind := g.IntN(10); {
	case kind == 0 && column != "s":
		arg, read = fmt.Sprintf("(ascii(CLASSIFIER(%s)) - 65)", name), func(v view, row int) float64 {
			if row < v.match.Start || row >= v.match.End() {
				return null
			}
			return float64(v.match.Labels[row-v.match.Start].Variable)
		}
	case kind == 1 && column != "s":
		arg, read = "coalesce("+arg+", 2)", func(v view, row int) float64 { return orElse(v.rows[row].x, 2) }
	}
	sql := fmt.Sprintf("%s%s(%s, %d)", keyword, map[bool]string{true: "FIRST", false: "LAST"}[first], arg, logical)
	if physical != 0 {
		sql = fmt.Sprintf("%s(%s, %d)", map[bool]string{true: "PREV", false: "NEXT"}[physical < 0], sql, max(physical, -physical))
	}
	return term{sql, func(v view) float64 {
		rows := v.rowsOf(set, final)
		if !first {
			slices.Reverse(rows)
		}
		if logical >= len(rows) || rows[logical]+physical < v.from || rows[logical]+physical >= v.to {
			return null
		}
		return read(v, rows[logical]+physical)
	}}
}

func orElse(value, fallback float64) float64 {
	if math.IsNaN(value) {
		return fallback
	}
	return value
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

func (g terms) aggregate(column string) term {
	_, prefix, set := g.variable()
	keyword, final := g.semantics()
	if g.IntN(5) == 0 {
		return term{keyword + "count(" + prefix + "*)", func(v view) float64 { return float64(len(v.rowsOf(set, final))) }}
	}
	type function struct {
		format string
		empty  float64
		of     func([]float64) float64
	}
	count := func(values []float64) float64 { return float64(len(values)) }
	functions := []function{
		{"sum(%s)", null, sum},
		{"min(%s)", null, slices.Min[[]float64]},
		{"max(%s)", null, slices.Max[[]float64]},
		{"count(%s)", 0, count},
		{"count(DISTINCT %s)", 0, func(values []float64) float64 { return count(slices.Compact(slices.Sorted(slices.Values(values)))) }},
		{"count(*) FILTER (WHERE %s > 1)", 0, func(values []float64) float64 {
			return count(slices.DeleteFunc(values, func(x float64) bool { return x <= 1 }))
		}},
		{"avg(%s)", null, func(values []float64) float64 { return sum(values) / count(values) }},
	}
	f := pick(g.Generator, functions[:len(functions)-1]...)
	if column != "i" && !g.measure && g.IntN(4) == 0 {
		f = functions[len(functions)-1]
	}
	return term{keyword + fmt.Sprintf(f.format, prefix+column), func(v view) float64 {
		var values []float64
		for _, row := range v.rowsOf(set, final) {
			if x := v.rows[row].x; !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		if len(values) == 0 {
			return f.empty
		}
		return f.of(values)
	}}
}

func (g terms) constant() term {
	value := g.IntN(5)
	return term{fmt.Sprint(value), func(view) float64 { return float64(value) }}
}

func (g terms) value(column string) term {
	switch kind := g.IntN(12); {
	case kind < 3:
		return g.aggregate(column)
	case kind == 3 && g.numbered:
		return term{"MATCH_NUMBER()", func(v view) float64 { return float64(v.match.Number) }}
	case kind == 4:
		a, b := g.navigation(column), g.navigation(column)
		return term{"abs(" + a.sql + " - " + b.sql + ")", func(v view) float64 { return math.Abs(a.eval(v) - b.eval(v)) }}
	case kind == 5:
		a, b := g.navigation(column), g.navigation(column)
		return term{"coalesce(" + a.sql + " * 2, " + b.sql + ")", func(v view) float64 { return orElse(a.eval(v)*2, b.eval(v)) }}
	}
	return g.navigation(column)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// neighbour reads only the row under test, or one beside it.
func (g terms) neighbour(column string) term {
	offset := pick(g.Generator, 0, 0, 0, -1, -1, 1)
	sql := map[int]string{0: column, -1: "PREV(" + column + ")", 1: "NEXT(" + column + ")"}[offset]
	return term{sql, func(v view) float64 {
		if row := v.end - 1 + offset; v.from <= row && row < v.to {
			return v.rows[row].x
		}
		return null
	}}
}

func (g terms) comparison() term {
	// The columns hold the same numbers, in different types.
	column := pick(g.Generator, "i", "b", "n", "f", "s")
	left, right := g.neighbour(column), g.neighbour(column)
	switch kind := g.IntN(6); {
	case column == "s" && kind < 3:
		right = g.navigation(column)
	case column == "s":
	case kind == 0:
		left, right = g.value(column), g.constant()
	case kind == 1:
		right = g.value(column)
	case kind < 4:
		right = g.constant()
	}
	op := pick(g.Generator, "<", "<=", "<=", ">=", ">=", ">", "<>", "=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM")
	return term{left.sql + " " + op + " " + right.sql, func(v view) float64 {
		a, b := left.eval(v), right.eval(v)
		if strings.HasPrefix(op, "IS") {
			return truth((a == b || math.IsNaN(a) && math.IsNaN(b)) == strings.Contains(op, "NOT"))
		}
		if math.IsNaN(a) || math.IsNaN(b) {
			return null
		}
		return truth(map[string]bool{"<": a < b, "<=": a <= b, ">=": a >= b, ">": a > b, "<>": a != b, "=": a == b}[op])
	}}
}

func (g terms) condition() term {
	a, b := g.comparison(), g.comparison()
	switch g.IntN(9) {
	case 3:
		name, _, set := g.variable()
		back, label := g.IntN(3), g.IntN(3)
		sql := fmt.Sprintf("PREV(CLASSIFIER(%s), %d) IS DISTINCT FROM '%c'", name, back, 'A'+label)
		return term{sql, func(v view) float64 {
			rows := v.rowsOf(set, false)
			if len(rows) == 0 || rows[len(rows)-1]-back < v.match.Start {
				return 1
			}
			return truth(int(v.match.Labels[rows[len(rows)-1]-back-v.match.Start].Variable) != label)
		}}
	case 0:
		return term{a.sql + " AND " + b.sql, func(v view) float64 { return truth(a.eval(v) == 1 && b.eval(v) == 1) }}
	case 1:
		return term{a.sql + " OR " + b.sql, func(v view) float64 { return truth(a.eval(v) == 1 || b.eval(v) == 1) }}
	case 2:
		return term{"(" + a.sql + ") IS NULL OR NOT " + a.sql, func(v view) float64 { return truth(a.eval(v) != 1) }}
	}
	return a
}

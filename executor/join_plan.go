package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

// joinPlan is a join in the form that the hash join runs. With no keys, that is a nested-loop join.
type joinPlan struct {
	node *plan.Join
	// The batches of both sides hold the keys, and then the columns that the residual or the join's reader needs.
	probe, build *plan.Project
	keys         joinKeys
	residual     plan.Expr
	probeKept    []plan.Column // the probe side's columns after the keys

	tested      []plan.Column // what the residual reads
	testedFrom  []joinColumn
	output      []types.Type
	outputFrom  []joinColumn // for the columns that the reader wants
	keepsProbe  bool         // probe rows without a partner are emitted
	keepsBuild  bool
	existential bool // a semi or anti join
}

// joinColumn says where a column of a pair comes from, and where it goes.
type joinColumn struct {
	fromBuild bool
	from, to  int
}

// joinKeys is how a row's partners are found: by the equalities between two sides, and then by a search.
type joinKeys struct {
	left, right []plan.Expr
	strict      []bool      // NULL matches nothing
	search      *searchPlan // or nil
}

func (k *joinKeys) add(left, right plan.Expr, strict bool) {
	k.left, k.right, k.strict = append(k.left, left), append(k.right, right), append(k.strict, strict)
}

// narrow reports whether anything spares a row from being tested against every row of the table.
func (k *joinKeys) narrow() bool { return len(k.strict) > 0 || k.search != nil }

// bytesPerRow bounds what a table adds to a row, beyond a second copy of its key.
func (k *joinKeys) bytesPerRow() int { return indexBytesPerRow + k.search.bytesPerRow() }

// splitKeys divides a condition into keys and the rest. An expression may be a side of a key if its test allows the
// columns that it reads.
func splitKeys(condition plan.Expr, isLeft, isRight func([]plan.Column) bool) (keys joinKeys, residual plan.Expr) {
	rest := slices.DeleteFunc(plan.Conjuncts(condition), func(e plan.Expr) bool {
		equality, ok := e.(*plan.Compare)
		if !ok || equality.Op != compare.Equal && equality.Op != compare.NotDistinct || plan.IsVolatile(e) {
			return false
		}
		for _, sides := range [][2]plan.Expr{{equality.Left, equality.Right}, {equality.Right, equality.Left}} {
			if isLeft(plan.ColumnsRead(sides[0])) && isRight(plan.ColumnsRead(sides[1])) {
				keys.add(sides[0], sides[1], equality.Op == compare.Equal)
				return true
			}
		}
		return false
	})
	return keys, plan.Conjunction(rest)
}

// planJoin builds on the right side or, for an inner join that is turned round, on the left.
func planJoin(node *plan.Join, wanted []int, turned bool) *joinPlan {
	probe, build := node.Left, node.Right
	if turned {
		probe, build = build, probe
	}
	probeSet, buildSet := plan.NewColumnSet(probe.Columns()...), plan.NewColumnSet(build.Columns()...)
	p := &joinPlan{
		node: node, output: columnTypes(node.Columns()),
		keepsProbe:  node.Kind.KeepsLeft(),
		keepsBuild:  node.Kind.KeepsRight(),
		existential: node.Kind == plan.SemiJoin || node.Kind == plan.AntiJoin,
	}
	isProbe := func(read []plan.Column) bool { return probeSet.HasAny(read) && !buildSet.HasAny(read) }
	p.keys, p.residual = splitKeys(node.Condition, isProbe,
		func(read []plan.Column) bool { return buildSet.HasAny(read) && !probeSet.HasAny(read) })

	var buildKept []plan.Column
	locate := func(column plan.Column, to int) joinColumn {
		kept := &p.probeKept
		if buildSet[column.ID] {
			kept = &buildKept
		}
		place := placeOf(column, *kept)
		if place < 0 {
			place, *kept = len(*kept), append(*kept, column)
		}
		return joinColumn{fromBuild: buildSet[column.ID], from: place, to: to}
	}
	columns := node.Columns()
	for _, place := range wanted {
		p.outputFrom = append(p.outputFrom, locate(columns[place], place))
	}
	for _, column := range plan.ColumnsRead(p.residual) {
		if probeSet[column.ID] || buildSet[column.ID] {
			p.testedFrom = append(p.testedFrom, locate(column, len(p.tested)))
			p.tested = append(p.tested, column)
		}
	}
	p.keys.search = planSearch(p.residual, buildKept, isProbe)
	p.probe = projection(probe, slices.Concat(p.keys.left, plan.Refs(p.probeKept)))
	p.build = projection(build, slices.Concat(p.keys.right, plan.Refs(buildKept)))
	return p
}

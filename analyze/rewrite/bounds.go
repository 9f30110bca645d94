package rewrite

import (
	"slices"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// boundScans tells a scan which values the filter above it wants, so that it can skip row groups.
func (*rewriter) boundScans(root plan.Node) plan.Node {
	plan.Walk(root, func(n plan.Node) {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return
		}
		if scan, ok := filter.Input.(*plan.Scan); ok {
			scan.Bounds = nil
			for _, condition := range plan.Conjuncts(filter.Condition) {
				addBounds(scan, condition)
			}
		}
	})
	return root
}

func addBounds(scan *plan.Scan, condition plan.Expr) {
	switch condition := condition.(type) {
	case *plan.Compare:
		if condition.Op != compare.Distinct && condition.Op != compare.NotDistinct {
			addBound(scan, condition.Left, condition.Op, condition.Right)
			addBound(scan, condition.Right, condition.Op.Mirrored(), condition.Left)
		}
	case *plan.InList:
		addListBounds(scan, condition.Operand, condition.List)
	case *plan.Quantified:
		array, isConstant := condition.Array.(*plan.Const)
		test, compares := condition.Test.(*plan.Compare)
		if !isConstant || !compares || condition.All || test.Op != compare.Equal || !isRefTo(test.Right, condition.Element) {
			return
		}
		var list []plan.Expr
		for _, elem := range array.Value.Elems {
			list = append(list, &plan.Const{Value: elem})
		}
		if list != nil {
			addListBounds(scan, test.Left, list)
		}
	}
}

// addListBounds bounds a column that must equal one of a list.
func addListBounds(scan *plan.Scan, column plan.Expr, list []plan.Expr) {
	least, greatest := extremes(list)
	if least == nil {
		return
	}
	first := len(scan.Bounds)
	addBound(scan, column, compare.GreaterOrEqual, least)
	addBound(scan, column, compare.LessOrEqual, greatest)
	if len(scan.Bounds) == first {
		return
	}
	for _, e := range list {
		if value, ok := boundValue(e, column.Type()); ok {
			scan.Bounds[first].Among = append(scan.Bounds[first].Among, value)
		}
	}
}

func addBound(scan *plan.Scan, column plan.Expr, op compare.Op, limit plan.Expr) {
	place := slices.IndexFunc(scan.Output, func(c plan.Column) bool { return isRefTo(column, c) })
	if place < 0 || column.Type().Array || scan.Fields[place] == rowsource.RowIDField {
		return
	}
	if value, ok := boundValue(limit, column.Type()); ok {
		scan.Bounds = append(scan.Bounds, rowsource.Bound{Field: scan.Fields[place], Op: op, Value: value})
	}
}

// boundValue returns a constant as a value of a column's type, unless it is NULL or beyond that type.
func boundValue(e plan.Expr, t types.Type) (vector.Value, bool) {
	constant, ok := e.(*plan.Const)
	if !ok || constant.Value.Null {
		return vector.Value{}, false
	}
	value := constant.Value
	if value.Type.IsInteger() {
		value.Type = t
	}
	beyond := t == types.Int2 && value.Lane != int64(int16(value.Lane)) || t == types.Int4 && value.Lane != int64(int32(value.Lane))
	return value, !beyond
}

// extremes returns the least and the greatest of a list of constants, NULLs aside, or nil if it holds anything else.
func extremes(list []plan.Expr) (least, greatest plan.Expr) {
	values := vector.New(list[0].Type())
	low, high := -1, -1
	for i, e := range list {
		constant, ok := e.(*plan.Const)
		if !ok || values.AppendValue(constant.Value) != nil {
			return nil, nil
		}
		if constant.Value.Null {
			continue
		}
		if low < 0 || vector.Compare(values, i, values, low) < 0 {
			low = i
		}
		if high < 0 || vector.Compare(values, i, values, high) > 0 {
			high = i
		}
	}
	if low < 0 {
		return nil, nil
	}
	return list[low], list[high]
}

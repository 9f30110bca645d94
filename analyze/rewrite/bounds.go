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

var mirroredOps = map[compare.Op]compare.Op{
	compare.Equal: compare.Equal, compare.NotEqual: compare.NotEqual,
	compare.Less: compare.Greater, compare.LessOrEqual: compare.GreaterOrEqual, compare.Greater: compare.Less, compare.GreaterOrEqual: compare.LessOrEqual,
}

func addBounds(scan *plan.Scan, condition plan.Expr) {
	switch condition := condition.(type) {
	case *plan.Compare:
		if mirrored, ok := mirroredOps[condition.Op]; ok {
			addBound(scan, condition.Left, condition.Op, condition.Right)
			addBound(scan, condition.Right, mirrored, condition.Left)
		}
	case *plan.InList:
		if least, greatest := extremes(condition.List); least != nil {
			addBound(scan, condition.Operand, compare.GreaterOrEqual, least)
			addBound(scan, condition.Operand, compare.LessOrEqual, greatest)
		}
	}
}

func addBound(scan *plan.Scan, column plan.Expr, op compare.Op, limit plan.Expr) {
	place := slices.IndexFunc(scan.Output, func(c plan.Column) bool { return isRefTo(column, c) })
	constant, ok := limit.(*plan.Const)
	if place < 0 || !ok || constant.Value.Null || column.Type().Array || scan.Fields[place] == rowsource.RowIDField {
		return
	}
	value := constant.Value
	if value.Type.IsInteger() {
		value.Type = column.Type()
		if value.Type == types.Int2 && value.Lane != int64(int16(value.Lane)) || value.Type == types.Int4 && value.Lane != int64(int32(value.Lane)) {
			return
		}
	}
	scan.Bounds = append(scan.Bounds, rowsource.Bound{Field: scan.Fields[place], Op: op, Value: value})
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

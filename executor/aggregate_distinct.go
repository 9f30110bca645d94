package executor

import (
	"slices"

	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/plan"
)

// An accumulator with DISTINCT keeps and sorts its values. Over a large input, the values of each such argument are
// instead made distinct by a grouping of their own, which hashes, runs in parallel and can spill.
var groupedDistinct = shortcut.Register("grouped_distinct")

// distinctArgument returns the argument of a call whose values a grouping can thin, NULL where its FILTER fails.
// Such a call ignores NULLs. The result is nil for any other call.
func distinctArgument(call *plan.AggregateCall) plan.Expr {
	if !call.Distinct || call.Func.OrderSensitive || call.OrderBy != nil || len(call.Args) != 1 || plan.IsVolatile(call.Args[0]) {
		return nil
	}
	if call.Filter != nil {
		return nullUnless(call.Filter, call.Args[0])
	}
	return call.Args[0]
}

// withoutDistinct returns a plan with the rows of node and no such call, or nil if node has none.
//
// It aggregates a union: the input, if any call needs all its rows, and the distinct values of each argument.
// Each branch has NULL in the columns of the others.
func withoutDistinct(node *plan.Aggregate) plan.Node {
	var args []plan.Expr
	argOf := make([]int, len(node.Calls)) // or -1
	for i, call := range node.Calls {
		argOf[i] = -1
		if arg := distinctArgument(call); arg != nil {
			argOf[i] = slices.IndexFunc(args, func(other plan.Expr) bool { return plan.SameExpr(arg, other) })
			if argOf[i] < 0 {
				argOf[i], args = len(args), append(args, arg)
			}
		}
	}
	if args == nil {
		return nil
	}
	needsAllRows := slices.Contains(argOf, -1)
	input, enclose := node.Input, func(n plan.Node) plan.Node { return n }
	if needsAllRows || len(args) > 1 {
		input, enclose = rereadable(input)
	}

	// The union has the keys, a column for each argument, and then what the other calls read.
	union := &plan.SetOperation{Op: plan.UnionAll, Output: slices.Clone(node.Keys)}
	for i, arg := range args {
		union.Output = append(union.Output, plan.Column{ID: firstDistinctID + plan.ColumnID(i), Type: arg.Type()})
	}
	firstOther := len(union.Output)
	if needsAllRows {
		keys := plan.NewColumnSet(node.Keys...)
		union.Output = append(union.Output, isInputRow)
		union.Output = append(union.Output, slices.DeleteFunc(slices.Clone(input.Columns()), func(c plan.Column) bool { return keys[c.ID] })...)
		addBranch(union, input, node.Keys, firstOther, append([]plan.Expr{trueConstant}, plan.Refs(union.Output[firstOther+1:])...))
	}
	for i, arg := range args {
		values := projection(input, append(plan.Refs(node.Keys), arg))
		keys, value := values.Output[:len(node.Keys)], values.Output[len(node.Keys):]
		addBranch(union, &plan.Aggregate{Input: values, Keys: values.Output}, keys, len(keys)+i, plan.Refs(value))
	}

	result := &plan.Aggregate{Input: union, Keys: node.Keys, Results: node.Results}
	for i, call := range node.Calls {
		if argOf[i] < 0 {
			call = onlyFor(isInputRow, call)
		} else {
			call = &plan.AggregateCall{Func: call.Func, Args: []plan.Expr{union.Output[len(node.Keys)+argOf[i]].Ref()}, Pos: call.Pos}
		}
		result.Calls = append(result.Calls, call)
	}
	return enclose(result)
}

// addBranch adds rows that have keys, and then exprs from the given place on.
func addBranch(union *plan.SetOperation, input plan.Node, keys []plan.Column, place int, exprs []plan.Expr) {
	row := plan.Refs(keys)
	for _, column := range union.Output[len(keys):] {
		row = append(row, nullOf(column.Ref()))
	}
	copy(row[place:], exprs)
	union.Inputs = append(union.Inputs, projection(input, row))
}

// rereadable returns a node that gives the same rows cheaply each time, and what must enclose its readers.
func rereadable(node plan.Node) (_ plan.Node, enclose func(plan.Node) plan.Node) {
	isPlain := !plan.HasVolatile(node)
	plan.Walk(node, func(node plan.Node) {
		switch node.(type) {
		case *plan.Scan, *plan.Filter, *plan.Project, *plan.Expand, *plan.Values, *plan.CommonScan:
		default:
			isPlain = false
		}
	})
	if isPlain {
		return node, func(n plan.Node) plan.Node { return n }
	}
	scan := &plan.CommonScan{Table: &plan.CommonTable{Plan: node}, Output: node.Columns()}
	for field := range scan.Output {
		scan.Fields = append(scan.Fields, field)
	}
	return scan, func(n plan.Node) plan.Node { return &plan.With{Tables: []*plan.CommonTable{scan.Table}, Input: n} }
}

package live

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

const applyLaterHint = "Apply it when you read the matches."

// Refusal says why a query cannot be live.
func Refusal(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, "a live query cannot "+format, args...)
}

// clockFunctions are stable within a statement only. The other stable functions depend on the time zone, which a view keeps.
var clockFunctions = []string{
	"now", "transaction_timestamp", "statement_timestamp", "current_date", "current_time", "current_timestamp", "localtime", "localtimestamp",
}

// CheckExprs refuses expressions whose value could differ when the rows are matched again.
// It must see the plan before it is rewritten, which turns now() into a constant.
func CheckExprs(root plan.Node) (err error) {
	check := func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Subquery:
			err = Refusal("have a subquery in an expression").At(e.Pos).WithDetail("Its value could change between two rows.")
		case *plan.Call:
			readsClock := slices.Contains(clockFunctions, e.Func.Name) || e.Func.Name == "age" && len(e.Args) == 1
			switch {
			case e.Func.External:
				err = Refusal("call %s, which is a function in Go", e.Func.Name).At(e.Pos).
					WithDetail("Another program may open the database.").WithHint("Use CREATE FUNCTION, or store the value in a column.")
			case readsClock || e.Func.Volatility == function.Volatile:
				err = Refusal("call %s, whose value varies", e.Func.Name).At(e.Pos).WithHint("Store the value in a column of the table.")
			}
		}
		return err == nil
	}
	plan.Walk(root, func(node plan.Node) {
		for _, e := range plan.Exprs(node) {
			plan.Inspect(e, check)
		}
	})
	return err
}

// refuseBelow words the error for a node that stands where the scan should.
func refuseBelow(node plan.Node, written ast.Node) error {
	switch node.(type) {
	case *plan.Recognize:
		patterns := ast.All[*ast.Recognition](written)
		return Refusal("have more than one pattern").At(lastPos(patterns, written))
	case *plan.Values:
		return sqlerr.New(sqlerr.FeatureNotSupported, "a live query must read rows of a table").At(written.Pos())
	}
	return refuseNode(node, written)
}

// refuseNode words the error for a node that stands where the pattern should.
func refuseNode(node plan.Node, written ast.Node) error {
	switch node := node.(type) {
	case *plan.Scan, *plan.Values:
		return sqlerr.New(sqlerr.FeatureNotSupported, "a live query needs a row pattern").At(written.Pos()).
			WithHint("Use MATCH_RECOGNIZE, or a window with PATTERN whose results are used.")
	case *plan.Join:
		return Refusal("have a join").At(joinPos(written)).WithDetail("It reads one table.").WithHint(applyLaterHint)
	case *plan.SetOperation:
		return Refusal("have UNION, INTERSECT or EXCEPT").At(lastPos(ast.All[*ast.SetOperation](written), written)).
			WithDetail("It reads one table.")
	case *plan.Recursion:
		return Refusal("be recursive").At(lastPos(ast.All[*ast.With](written), written))
	case *plan.Aggregate:
		if _, unites := node.Input.(*plan.SetOperation); unites {
			return refuseNode(node.Input, written)
		}
		if len(node.Calls) > 0 {
			return needsAllRows("an aggregate outside its pattern", node.Calls[0].Pos)
		}
		return needsAllRows("GROUP BY or DISTINCT", groupingPos(written))
	case *plan.DistinctOn:
		return needsAllRows("DISTINCT ON", groupingPos(written))
	case *plan.Sort:
		return needsAllRows("ORDER BY outside its pattern", tailPos(written, false))
	case *plan.Limit:
		return needsAllRows("LIMIT or OFFSET", tailPos(written, true))
	case *plan.Window:
		return needsAllRows("a window function that does not read its pattern's frame", node.Calls[0].Pos)
	}
	calls := slices.DeleteFunc(ast.All[*ast.Call](written), func(call *ast.Call) bool {
		name := call.Func.Name.Name
		return name != "unnest" && !strings.HasPrefix(name, "generate_") && !strings.Contains(name, "_elements")
	})
	return Refusal("call a function that returns a set").At(lastPos(calls, written)).WithHint(applyLaterHint)
}

func needsAllRows(what string, pos sqlerr.Pos) error {
	return Refusal("have %s", what).At(pos).WithDetail("Its result would depend on rows that have not come yet.").WithHint(applyLaterHint)
}

func checkEventTime(recognize *plan.Recognize, written ast.Node) error {
	pos := lastPos(ast.All[*ast.Recognition](written), written)
	for _, clause := range ast.All[*ast.MatchRecognize](written) {
		pos = firstPos(clause.OrderBy, pos)
	}
	for _, window := range ast.All[*ast.Window](written) {
		pos = firstPos(window.OrderBy, pos)
	}
	const meaning = "The first ORDER BY key of a live pattern is its event time."
	switch {
	case len(recognize.OrderBy) == 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "a live pattern needs ORDER BY").At(pos).WithDetail(meaning)
	case recognize.OrderBy[0].Desc:
		return Refusal("order its event time by DESC").At(pos).WithDetail(meaning)
	case !axis{recognize.OrderBy[0].Column.Type}.valid():
		return sqlerr.New(sqlerr.DatatypeMismatch, "event time must be a time or a number, not type %s", recognize.OrderBy[0].Column.Type).
			At(pos).WithDetail(meaning)
	}
	return nil
}

func firstPos[T ast.Node](nodes []T, otherwise sqlerr.Pos) sqlerr.Pos {
	if len(nodes) == 0 {
		return otherwise
	}
	return nodes[0].Pos()
}

func lastPos[T ast.Node](nodes []T, written ast.Node) sqlerr.Pos {
	return firstPos(nodes[max(len(nodes)-1, 0):], written.Pos())
}

func joinPos(written ast.Node) sqlerr.Pos {
	for _, body := range ast.All[*ast.Select](written) {
		if len(body.From) > 1 {
			return body.From[1].Pos()
		}
	}
	return lastPos(ast.All[*ast.Join](written), written)
}

func groupingPos(written ast.Node) sqlerr.Pos {
	for _, body := range ast.All[*ast.Select](written) {
		if body.Distinct || len(body.GroupBy) > 0 {
			return firstPos(body.GroupBy, body.Pos())
		}
	}
	return written.Pos()
}

// tailPos finds a query's ORDER BY, or its LIMIT or OFFSET.
func tailPos(written ast.Node, limits bool) sqlerr.Pos {
	for _, query := range ast.All[*ast.Query](written) {
		switch {
		case limits && query.Limit != nil:
			return query.Limit.Pos()
		case limits && query.Offset != nil:
			return query.Offset.Pos()
		case !limits && len(query.OrderBy) > 0:
			return query.OrderBy[0].Pos()
		}
	}
	return written.Pos()
}

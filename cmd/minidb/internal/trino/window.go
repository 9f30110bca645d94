package trino

import (
	"strings"

	"github.com/minidb/minidb/internal/value/compare"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
)

var windowFuncNames = [...]string{
	plan.RowNumber: "row_number", plan.Rank: "rank", plan.DenseRank: "dense_rank", plan.PercentRank: "percent_rank",
	plan.CumeDist: "cume_dist", plan.Ntile: "ntile", plan.Lag: "lag", plan.Lead: "lead",
	plan.FirstValue: "first_value", plan.LastValue: "last_value", plan.NthValue: "nth_value",
}

func windowSpec(partitionBy []string, order []sortKey) string {
	return strings.TrimSpace(strings.ReplaceAll(clause("PARTITION BY", list(partitionBy))+clause("ORDER BY", orderList(order)), "\n", " "))
}

// orderedSpec is windowSpec for the functions that Trino refuses without ORDER BY.
func orderedSpec(partitionBy []string, order []sortKey) string {
	if len(order) == 0 {
		order = []sortKey{{column: "0"}}
	}
	return windowSpec(partitionBy, order)
}

func (t *translator) window(n *plan.Window) relation {
	input := t.relation(n.Input)
	items := t.namesOf(n.Pass)
	for _, call := range n.Calls {
		items = append(items, t.windowCall(call, "("+t.windowFor(call, n.Partitioning, input.order)+")")+" AS "+t.nameOf(call.Output))
	}
	return relation{query: selectFrom(items, input.item())}
}

// windowFor writes the window of a call. The input's order breaks ties, unless the call asks which rows are peers.
func (t *translator) windowFor(call *plan.WindowCall, keys plan.Partitioning, ties []sortKey) string {
	partitionBy, order, frame := t.namesOf(keys.PartitionBy), t.sortKeys(keys.OrderBy), call.Frame
	switch {
	case call.Func >= plan.Rank && call.Func <= plan.CumeDist:
		return windowSpec(partitionBy, order)
	case call.Func < plan.FirstValue:
		return orderedSpec(partitionBy, thenBy(order, ties))
	case frame.Exclude != plan.ExcludeNoOthers:
		return t.refuse("EXCLUDE in a frame", "Trino has none.")
	case frame.Start.Kind == plan.UnboundedPreceding && frame.End.Kind == plan.UnboundedFollowing,
		frame.Unit == plan.Range && len(order) == 0:
		frame = plan.Frame{End: plan.FrameBound{Kind: plan.UnboundedFollowing}}
	}
	switch {
	case frame.Unit == plan.Rows:
		order = thenBy(order, ties)
	case frame.Unit == plan.Range && (frame.Start.Offset != nil || frame.End.Offset != nil):
		if key := keys.OrderBy[0].Column.Type; key == types.Time {
			return t.refuse("RANGE with an offset over type time", "Trino's times wrap round at midnight.")
		} else if key.IsFloat() {
			// Such a frame takes a single key.
			if order[0].Direction != (compare.Direction{}) {
				return t.refuse("RANGE with an offset over floats in this order", "Trino would put NaN elsewhere.")
			}
			order[0].isFloat = false
		} else if isMoment(key) {
			if key == types.TimestampTZ {
				t.inUTC("RANGE with an offset")
			}
			order[0].column = t.micros(order[0].column, key)
		}
	}
	unit := [...]string{plan.Rows: "ROWS", plan.Range: "RANGE", plan.Groups: "GROUPS"}[frame.Unit]
	spec := windowSpec(partitionBy, order)
	return strings.TrimSpace(spec + " " + unit + " BETWEEN " + t.frameBound(frame.Start) + " AND " + t.frameBound(frame.End))
}

func (t *translator) frameBound(bound plan.FrameBound) string {
	switch bound.Kind {
	case plan.UnboundedPreceding:
		return "UNBOUNDED PRECEDING"
	case plan.Preceding:
		return t.expr(bound.Offset) + " PRECEDING"
	case plan.CurrentRow:
		return "CURRENT ROW"
	case plan.Following:
		return t.expr(bound.Offset) + " FOLLOWING"
	}
	return "UNBOUNDED FOLLOWING"
}

func (t *translator) windowCall(call *plan.WindowCall, window string) string {
	if call.Func == plan.WindowAggregate {
		return t.aggregate(call.Aggregate, aggregateSite{suffix: " OVER " + window})
	}
	f, args := call.Func, mapSlice(call.Args, t.expr)
	if f == plan.Lag || f == plan.Lead {
		// Trino takes no negative offset.
		if offset, ok := call.Args[1].(*plan.Const); ok && offset.Value.Lane < 0 {
			f, args[1] = plan.Lag+plan.Lead-f, "-"+args[1]
		}
	}
	text := windowFuncNames[f] + "(" + list(args) + ")"
	if call.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	text += " OVER " + window
	if f == plan.Ntile {
		return "CAST(" + text + " AS integer)"
	}
	return text
}

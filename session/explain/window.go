package explain

import (
	"fmt"

	"github.com/minidb/minidb/plan"
)

var (
	windowFunctions = map[plan.WindowFunc]string{
		plan.RowNumber: "row_number", plan.Rank: "rank", plan.DenseRank: "dense_rank", plan.PercentRank: "percent_rank",
		plan.CumeDist: "cume_dist", plan.Ntile: "ntile", plan.Lag: "lag", plan.Lead: "lead",
		plan.FirstValue: "first_value", plan.LastValue: "last_value", plan.NthValue: "nth_value",
	}
	frameUnits = map[plan.FrameUnit]string{plan.Rows: "ROWS", plan.Range: "RANGE", plan.Groups: "GROUPS"}
	boundKinds = map[plan.BoundKind]string{
		plan.UnboundedPreceding: "UNBOUNDED PRECEDING", plan.Preceding: " PRECEDING", plan.CurrentRow: "CURRENT ROW",
		plan.Following: " FOLLOWING", plan.UnboundedFollowing: "UNBOUNDED FOLLOWING",
	}
	exclusions = map[plan.Exclusion]string{
		plan.ExcludeCurrentRow: " EXCLUDE CURRENT ROW", plan.ExcludeGroup: " EXCLUDE GROUP", plan.ExcludeTies: " EXCLUDE TIES",
	}
	patternTitles = map[plan.PatternOutput]string{
		plan.OneRowPerMatch:       "Match Recognize (one row per match)",
		plan.AllRowsShowEmpty:     "Match Recognize (all rows per match)",
		plan.AllRowsOmitEmpty:     "Match Recognize (all rows per match, omit empty matches)",
		plan.AllRowsWithUnmatched: "Match Recognize (all rows per match, with unmatched rows)",
		plan.WindowRows:           "Pattern Window",
	}
	skips = map[plan.SkipKind]string{
		plan.SkipPastLastRow: "PAST LAST ROW", plan.SkipToNextRow: "TO NEXT ROW", plan.SkipToFirst: "TO FIRST ", plan.SkipToLast: "TO LAST ",
	}
)

func (p *printer) partitioned(title string, partitioning plan.Partitioning) description {
	d := description{title: title}
	d.add("Partition By", p.columns(partitioning.PartitionBy))
	d.add("Order By", list(partitioning.OrderBy, p.sortKey))
	return d
}

func (p *printer) describeWindow(window *plan.Window) description {
	d := p.partitioned("Window", window.Partitioning)
	for _, call := range window.Calls {
		text := p.windowCall(call)
		if frame := call.Frame; call.Func >= plan.FirstValue {
			text += fmt.Sprintf(" OVER (%s BETWEEN %s AND %s%s)",
				frameUnits[frame.Unit], p.bound(frame.Start), p.bound(frame.End), exclusions[frame.Exclude])
		}
		d.add("Call", p.named(text, call.Output))
	}
	return d
}

func (p *printer) bound(bound plan.FrameBound) string {
	return p.optional(bound.Offset) + boundKinds[bound.Kind]
}

func (p *printer) windowCall(call *plan.WindowCall) string {
	if call.Aggregate != nil {
		return p.format.Aggregate(call.Aggregate)
	}
	text := windowFunctions[call.Func] + "(" + list(call.Args, p.format.Expr) + ")"
	if call.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	return text
}

func (p *printer) describePattern(node *plan.Recognize) description {
	d := p.partitioned(patternTitles[node.Output], node.Partitioning)
	d.facts = append(d.facts, p.Patterns[node]...)
	format := p.format
	format.Variables = node.Variables
	for _, variable := range node.Variables {
		if variable.Condition != nil {
			d.add("Define", variable.Name+" AS "+format.Expr(variable.Condition))
		}
	}
	if node.Within != nil {
		d.add("Within", format.Expr(node.Within.Span))
	}
	skip := skips[node.Skip.Kind]
	if node.Skip.Kind >= plan.SkipToFirst && node.Skip.Variable != plan.Universal {
		skip += node.Variables[node.Skip.Variable].Name
	}
	d.add("After Match Skip", skip)
	d.add("Following", p.optional(node.Following))
	for _, measure := range node.Measures {
		d.add("Measure", p.named(format.Expr(measure.Expr), measure.Output))
	}
	for _, call := range node.Calls {
		d.add("Call", p.named(p.windowCall(call), call.Output))
	}
	return d
}

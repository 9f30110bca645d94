package explain

import (
	"fmt"
	"strings"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/plan"
)

// description is a node's heading and the lines below it.
type description struct {
	title string
	facts []string
}

// add adds a line, unless it would have no text.
func (d *description) add(label, text string) {
	if text != "" {
		d.facts = append(d.facts, label+": "+text)
	}
}

var (
	joinTitles = map[plan.JoinKind]string{
		plan.InnerJoin: "Join", plan.LeftJoin: "Left Join", plan.RightJoin: "Right Join", plan.FullJoin: "Full Join",
		plan.SemiJoin: "Semi Join", plan.AntiJoin: "Anti Join",
	}
	setTitles = map[plan.SetOp]string{
		plan.UnionAll: "Union All", plan.Intersect: "Intersect", plan.IntersectAll: "Intersect All",
		plan.Except: "Except", plan.ExceptAll: "Except All",
	}
	setFunctions = map[plan.SetFunc]string{plan.Unnest: "unnest", plan.GenerateSeries: "generate_series"}
)

func (p *printer) describe(node plan.Node) (d description) {
	switch node := node.(type) {
	case *plan.Scan:
		return p.describeScan(node)
	case *plan.Values:
		return p.describeValues(node)
	case *plan.Window:
		return p.describeWindow(node)
	case *plan.Recognize:
		return p.describePattern(node)
	case *plan.Aggregate:
		return p.describeAggregate(node)
	case *plan.Expand:
		d.title = "Expand"
		d.add("Calls", list(node.Calls, func(call plan.SetCall) string {
			return p.named(setFunctions[call.Func]+"("+list(call.Args, p.format.Expr)+")", call.Output)
		}))
	case *plan.Filter:
		d.title = "Filter"
		d.add("Condition", p.optional(node.Condition))
	case *plan.Project:
		d.title = "Project"
		d.add("Output", p.outputs(node.Exprs, node.Output))
	case *plan.Join:
		d.title = joinTitles[node.Kind]
		if node.Lateral {
			d.title = "Lateral " + d.title
		}
		if node.Limit > 0 {
			d.title = "As-Of " + d.title
		}
		d.add("Condition", p.optional(node.Condition))
	case *plan.Sort:
		d.title = "Sort"
		d.add("Sort Key", list(node.Keys, p.sortKey))
	case *plan.DistinctOn:
		d.title = "Distinct On"
		d.add("Key", p.columns(node.Keys))
	case *plan.Limit:
		d.title = "Limit"
		d.add("Count", p.optional(node.Count))
		d.add("Offset", p.optional(node.Offset))
		d.add("With Ties", list(node.Ties, p.sortKey))
	case *plan.SetOperation:
		d.title = setTitles[node.Op]
	case *plan.With:
		d.title = "With"
	case *plan.CommonScan:
		d.title = "CTE Scan on " + sqltext.QuoteIdent(node.Table.Name)
	case *plan.Recursion:
		d.title = "Recursive Union"
		if !node.Distinct {
			d.title += " All"
		}
	case *plan.WorkScan:
		d.title = "WorkTable Scan on " + sqltext.QuoteIdent(node.Work.Name)
	}
	return d
}

func (p *printer) describeScan(scan *plan.Scan) description {
	d := description{title: "Scan on " + sqltext.QuoteIdent(scan.Relation.Name())}
	if label := p.names.scans[scan]; label != sqltext.QuoteIdent(scan.Relation.Name()) {
		d.title += " " + label
	}
	if !p.Verbose {
		d.add("Columns", p.columns(scan.Output))
	}
	fields := scan.Relation.Fields()
	var bounds []plan.Expr
	for _, bound := range scan.Bounds {
		column := plan.Column{Name: fields[bound.Field].Name, Type: fields[bound.Field].Type}
		bounds = append(bounds, &plan.Compare{Op: bound.Op, Left: column.Ref(), Right: &plan.Const{Value: bound.Value}})
	}
	if bounds != nil {
		d.add("Bounds", plan.Formatter{Zone: p.Zone, Column: plainName}.Expr(plan.Conjunction(bounds)))
	}
	if table, ok := scan.Relation.(interface {
		IndexFor([]rowsource.Bound) string
	}); ok {
		if index := table.IndexFor(scan.Bounds); index != "" {
			d.add("Index", index)
		}
	}
	return d
}

func (p *printer) describeValues(values *plan.Values) description {
	if len(values.Rows) != 1 {
		return description{title: fmt.Sprintf("Values (%d rows)", len(values.Rows))}
	}
	d := description{title: "Result"}
	d.add("Row", p.outputs(values.Rows[0], values.Output))
	return d
}

func (p *printer) describeAggregate(aggregate *plan.Aggregate) description {
	d := description{title: "Aggregate"}
	d.add("Group Key", p.columns(aggregate.Keys))
	calls := make([]string, len(aggregate.Calls))
	for i, call := range aggregate.Calls {
		calls[i] = p.named(p.format.Aggregate(call), aggregate.Results[i])
	}
	d.add("Calls", strings.Join(calls, ", "))
	return d
}

func (p *printer) outputs(exprs []plan.Expr, columns []plan.Column) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = p.named(p.format.Expr(e), columns[i])
	}
	return strings.Join(texts, ", ")
}

// named adds the name by which the nodes above know a value.
func (p *printer) named(text string, column plan.Column) string {
	if name := p.format.Column(column); name != text {
		return text + " AS " + name
	}
	return text
}

func (p *printer) optional(e plan.Expr) string {
	if e == nil {
		return ""
	}
	return p.format.Expr(e)
}

func (p *printer) columns(columns []plan.Column) string { return list(columns, p.format.Column) }

func (p *printer) sortKey(key plan.SortKey) string { return p.format.Column(key.Column) + key.Suffix() }

func list[T any](items []T, format func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = format(item)
	}
	return strings.Join(texts, ", ")
}

// Package explain writes a plan, and what running it did, as the lines of EXPLAIN. It is not supported API.
package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/storage"
)

// Options tell what to show.
type Options struct {
	Verbose bool // every node's columns, and projections that compute nothing
	Timing  bool
	Buffers bool
	Zone    *time.Location
	// Statistics is set if the plan has run.
	Statistics *executor.Statistics
	// Patterns holds the lines that describe each compiled pattern.
	Patterns map[*plan.Recognize][]string
}

// Lines describes a plan. A title, such as "Insert on t", stands above it unless it is empty.
func Lines(title string, root plan.Node, options Options) []string {
	p := &printer{Options: options, names: newNames(root), subplans: map[*plan.Subquery]int{}}
	p.format = plan.Formatter{Zone: options.Zone, Column: p.names.of, Subquery: p.subplanName}
	if title == "" {
		p.node(root, 0, "")
	} else {
		p.line(0, title)
		p.node(root, indentStep, arrow)
	}
	return p.lines
}

const (
	arrow      = "->  "
	indentStep = 2
	// deepestIndent keeps the text of a very deep plan linear in its size.
	deepestIndent = 400
)

type printer struct {
	Options
	names    *names
	format   plan.Formatter
	subplans map[*plan.Subquery]int
	lines    []string
}

func (p *printer) line(indent int, text string) {
	p.lines = append(p.lines, strings.Repeat(" ", min(indent, deepestIndent))+text)
}

func (p *printer) subplanName(subquery *plan.Subquery) string {
	if p.subplans[subquery] == 0 {
		p.subplans[subquery] = len(p.subplans) + 1
	}
	return fmt.Sprintf("SubPlan %d", p.subplans[subquery])
}

func (p *printer) node(node plan.Node, indent int, prefix string) {
	if project, ok := node.(*plan.Project); ok && !p.Verbose && onlyPasses(project) {
		p.node(project.Input, indent, prefix)
		return
	}
	d := p.describe(node)
	p.line(indent, prefix+d.title+p.actual(node))
	indent += len(prefix) + indentStep
	if _, isProject := node.(*plan.Project); p.Verbose && !isProject {
		d.add("Output", p.columns(node.Columns()))
	}
	for _, fact := range append(d.facts, p.measured(node)...) {
		p.line(indent, fact)
	}
	inputs := plan.Inputs(node)
	if with, ok := node.(*plan.With); ok {
		for _, table := range with.Tables {
			p.line(indent, "CTE "+table.Name)
			p.node(table.Plan, indent+indentStep, arrow)
		}
		inputs = []plan.Node{with.Input}
	}
	for _, input := range inputs {
		p.node(input, indent, arrow)
	}
	for _, subquery := range plan.Subqueries(node) {
		p.line(indent, p.subplanName(subquery))
		p.node(subquery.Plan, indent+indentStep, arrow)
	}
}

func onlyPasses(project *plan.Project) bool {
	for _, e := range project.Exprs {
		if _, ok := e.(*plan.ColumnRef); !ok {
			return false
		}
	}
	return true
}

// actual is empty also for a node that ran as a part of the one above it.
func (p *printer) actual(node plan.Node) string {
	if p.Statistics == nil {
		return ""
	}
	did := p.Statistics.Node(node)
	if did.Loops == 0 {
		return ""
	}
	text := fmt.Sprintf("rows=%d loops=%d", did.Rows, did.Loops)
	if p.Timing {
		text = "time=" + Milliseconds(did.Time) + " " + text
	}
	return " (actual " + text + ")"
}

// Milliseconds writes a time as EXPLAIN does, without its unit.
func Milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f", d.Seconds()*1000) }

func (p *printer) measured(node plan.Node) []string {
	if p.Statistics == nil {
		return nil
	}
	var d description
	for _, detail := range p.Statistics.Node(node).Details {
		if detail.Text == "" {
			detail.Text = fmt.Sprint(detail.Count)
		}
		d.add(detail.Label, detail.Text)
	}
	if scan, ok := node.(*plan.Scan); ok {
		if table, ok := scan.Relation.(interface{ Stats() storage.ScanStats }); ok {
			stats := table.Stats()
			if len(scan.Bounds) > 0 {
				d.add("Row Groups", fmt.Sprintf("total=%d skipped=%d", stats.Groups, stats.SkippedGroups))
			}
			if p.Buffers {
				d.add("Buffers", fmt.Sprintf("shared hit=%d read=%d", stats.Hits, stats.Reads))
			}
		}
	}
	return d.facts
}

// Kilobytes writes an amount of memory, rounded up.
func Kilobytes(bytes int64) string { return fmt.Sprintf("%d kB", (bytes+1023)/1024) }

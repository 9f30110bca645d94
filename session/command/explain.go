package command

import (
	"strings"
	"time"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/session/explain"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/settings"
)

// ExplainFields are the columns of EXPLAIN's result.
var ExplainFields = []types.Field{{Name: "QUERY PLAN", Type: types.Text}}

var writeTitles = map[analyze.WriteKind]string{analyze.Insert: "Insert on ", analyze.Update: "Update on ", analyze.Delete: "Delete on "}

// explained is a planned statement.
type explained struct {
	title string
	node  plan.Node
	run   func(executor.Options) error
}

func (c *Command) explain(statement *ast.Explain) (Outcome, error) {
	flags, err := explainFlags(statement.Options)
	if err != nil {
		return Outcome{}, err
	}
	var lines []string
	if flags["pattern"] {
		lines, err = c.diagnose(statement.Statement)
	} else {
		lines, err = c.explainPlan(statement.Statement, flags)
	}
	if err != nil {
		return Outcome{}, err
	}
	rows := rowset.NewBuilder("EXPLAIN", ExplainFields)
	for _, line := range lines {
		rows.Add(vector.TextValue(line))
	}
	set, err := rows.Finish()
	return Outcome{Verb: "EXPLAIN", Fields: ExplainFields, Rows: set}, err
}

func explainFlags(options []*ast.Option) (map[string]bool, error) {
	// COSTS is accepted and does nothing: plans have no costs.
	flags := map[string]bool{
		"analyze": false, "verbose": false, "pattern": false, "costs": false,
		"timing": true, "buffers": true, "summary": true,
	}
	for _, option := range options {
		value := optionText(option)
		if option.Name == "format" {
			if !strings.EqualFold(value, "text") {
				return nil, sqlerr.Unsupported("EXPLAIN in a format other than text").At(option.Pos())
			}
			continue
		}
		if _, known := flags[option.Name]; !known {
			return nil, sqlerr.New(sqlerr.SyntaxError, "unrecognized EXPLAIN option %q", option.Name).At(option.Pos()).
				WithHint("The options are ANALYZE, VERBOSE, PATTERN, TIMING, BUFFERS and SUMMARY.")
		}
		var err error
		flags[option.Name], err = settings.ParseBool(option.Name, value)
		if err != nil {
			return nil, sqlerr.New(sqlerr.SyntaxError, "%s requires a Boolean value", option.Name).At(option.Pos())
		}
	}
	return flags, nil
}

func (c *Command) explainPlan(statement ast.Statement, flags map[string]bool) ([]string, error) {
	start := time.Now()
	target, err := c.planExplained(statement)
	if err != nil || target.node == nil {
		return nil, err
	}
	planning := time.Since(start)
	options := explain.Options{Verbose: flags["verbose"], Timing: flags["timing"], Buffers: flags["buffers"], Zone: c.env.Zone}
	_, isLive := statement.(*ast.CreateLiveView)
	options.Patterns, err = c.describePatterns(target.node, isLive)
	if err != nil {
		return nil, err
	}
	if !flags["analyze"] {
		bounds, err := c.describeLiveViews()
		return append(explain.Lines(target.title, target.node, options), bounds...), err
	}
	execution := c.execution()
	execution.Statistics = &executor.Statistics{}
	start = time.Now()
	if err := target.run(execution); err != nil {
		return nil, err
	}
	running := time.Since(start)
	options.Statistics = execution.Statistics
	lines := explain.Lines(target.title, target.node, options)
	if flags["summary"] {
		lines = append(lines,
			"Planning Time: "+explain.Milliseconds(planning)+" ms",
			"Execution Time: "+explain.Milliseconds(running)+" ms",
			"Peak Memory: "+explain.Kilobytes(c.budget.Peak()))
	}
	return lines, nil
}

func (c *Command) planExplained(statement ast.Statement) (explained, error) {
	switch statement := statement.(type) {
	case *ast.Query:
		node, err := c.planQuery(statement)
		return explained{"", node, func(options executor.Options) error {
			if err := c.refuseFollowing("EXPLAIN ANALYZE", statement); err != nil {
				return err
			}
			return c.each(node, options, discard)
		}}, err
	case *ast.CreateTableAs:
		def, node, err := c.planTableAs(statement)
		return explained{"Create Table " + sqltext.QuoteIdent(statement.Name.Name.Name), node, func(options executor.Options) error {
			_, err := c.fillNewTable(statement, def, node, options)
			return err
		}}, err
	case *ast.CreateLiveView:
		defined, err := c.defineLiveView(statement)
		return explained{"Create Live View " + sqltext.QuoteIdent(statement.Name.Name.Name), defined.plan, func(executor.Options) error {
			return sqlerr.Unsupported("EXPLAIN ANALYZE of CREATE LIVE VIEW").At(statement.Pos())
		}}, err
	case *ast.Insert, *ast.Update, *ast.Delete:
		w, err := c.planWrite(statement)
		if err != nil {
			return explained{}, err
		}
		return explained{writeTitles[w.Kind] + sqltext.QuoteIdent(w.def.Name), w.Source, w.run}, nil
	}
	return explained{}, sqlerr.Unsupported("EXPLAIN of this statement").At(statement.Pos())
}

func discard(*vector.Batch) error { return nil }

package command

import (
	"cmp"
	"fmt"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/window/pattern"
	"github.com/minidb/minidb/window/pattern/diagnosis"
)

func patternsOf(root plan.Node) []*plan.Recognize {
	var nodes []*plan.Recognize
	plan.Walk(root, func(node plan.Node) {
		if recognize, ok := node.(*plan.Recognize); ok {
			nodes = append(nodes, recognize)
		}
	})
	return nodes
}

func (c *Command) describePatterns(root plan.Node, isLive bool) (map[*plan.Recognize][]string, error) {
	descriptions := map[*plan.Recognize][]string{}
	for _, node := range patternsOf(root) {
		program, err := pattern.Compile(node, pattern.Options{Disabled: c.Settings.DisabledShortcuts(), Live: isLive})
		if err != nil {
			return nil, err
		}
		descriptions[node] = program.Describe()
	}
	return descriptions, nil
}

// diagnose is EXPLAIN PATTERN: it runs a query, drops the rows, and reports what each pattern met.
func (c *Command) diagnose(statement ast.Statement) ([]string, error) {
	query, ok := statement.(*ast.Query)
	if !ok {
		return nil, sqlerr.Unsupported("EXPLAIN PATTERN of anything but a query").At(statement.Pos())
	}
	root, err := c.planQuery(query)
	err = cmp.Or(err, c.refuseFollowing("EXPLAIN PATTERN", query))
	if err != nil {
		return nil, err
	}
	nodes := patternsOf(root)
	if nodes == nil {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the query runs no row pattern").At(query.Pos()).
			WithHint("EXPLAIN PATTERN needs MATCH_RECOGNIZE, or a window with PATTERN whose results are used.")
	}
	options := c.execution()
	options.Diagnoses = map[*plan.Recognize]*diagnosis.Diagnosis{}
	for _, node := range nodes {
		options.Diagnoses[node], err = pattern.NewDiagnosis(node)
		if err != nil {
			return nil, err
		}
	}
	if err := c.each(root, options, discard); err != nil {
		return nil, err
	}
	var lines []string
	for i, node := range nodes {
		if i > 0 {
			lines = append(lines, "")
		}
		if len(nodes) > 1 {
			lines = append(lines, fmt.Sprintf("Pattern %d of %d", i+1, len(nodes)))
		}
		lines = append(lines, options.Diagnoses[node].Report()...)
	}
	return lines, nil
}

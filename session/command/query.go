package command

import (
	"cmp"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/rowset"
)

func (c *Command) query(query *ast.Query) (Outcome, error) {
	node, err := c.planQuery(query)
	if err != nil {
		return Outcome{}, err
	}
	return c.start(node), nil
}

// start begins to run the plan of a query.
func (c *Command) start(node plan.Node) Outcome {
	rows := executor.Start(c.Context, node, c.execution())
	return Outcome{Verb: "SELECT", Counted: true, Fields: fieldsOf(node.Columns()), Rows: rows, Streaming: true, Endless: c.follows}
}

func (c *Command) planQuery(query *ast.Query) (plan.Node, error) {
	if query.Locking != nil {
		if err := c.lock("SELECT FOR UPDATE", query.Locking.NoWait); err != nil {
			return nil, err
		}
	}
	node, err := analyze.Query(query, c.analysis())
	if err != nil {
		return nil, err
	}
	node = c.improve(node)
	if !c.follows {
		return node, nil
	}
	resources := live.ResourcesOf(c.Settings, c.env.Zone, c.budget)
	return live.Following{Context: c.Context, Written: query, Resources: resources, Warn: c.client.Warn}.Plan(node)
}

// refuseFollowing stops a statement that would give nothing before the end of a file that it follows.
func (c *Command) refuseFollowing(what string, at ast.Node) error {
	if !c.follows {
		return nil
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "%s cannot read a followed file, which may never end", what).At(at.Pos()).
		WithHint("COPY table FROM 'file' (FOLLOW) commits rows as they come, and COPY ... TO STDOUT prints them.")
}

func (c *Command) improve(node plan.Node) plan.Node {
	return rewrite.Plan(node, rewrite.Options{Env: c.env, Off: c.Settings.Disabled})
}

func (c *Command) execution() executor.Options {
	return executor.Options{
		Functions: c.env,
		Threads:   c.Settings.Threads,
		BatchRows: c.Settings.BatchRows,
		Memory:    c.budget,
		TempDir:   c.Settings.TempDirectory,
		Disabled:  c.Settings.DisabledShortcuts(),
	}
}

func (c *Command) evaluation() *eval.Env {
	return &eval.Env{Context: c.Context, Functions: c.env, Memory: c.budget, Disabled: c.Settings.DisabledShortcuts()}
}

// each runs a plan to its end, and hands every batch to consume.
func (c *Command) each(node plan.Node, options executor.Options, consume func(*vector.Batch) error) error {
	return Drain(executor.Start(c.Context, node, options), consume)
}

// Drain hands every batch of rows to consume, and closes rows.
func Drain(rows Rows, consume func(*vector.Batch) error) (err error) {
	defer func() { err = cmp.Or(err, rows.Close()) }()
	for {
		batch, err := rows.Next()
		if err != nil || batch == nil {
			return err
		}
		if err := consume(batch); err != nil {
			return err
		}
	}
}

// compute evaluates expressions, which may hold subqueries, over the rows of a batch that meet a condition.
// The condition may be nil.
func (c *Command) compute(exprs []plan.Expr, condition plan.Expr, columns []plan.Column, input *vector.Batch) (*vector.Batch, error) {
	rows := rowset.New("rows being written", fieldsOf(columns), nil)
	rows.Borrow(input)
	var node plan.Node = &plan.Scan{Relation: rows, Output: columns, Fields: places(len(columns))}
	if condition != nil {
		node = &plan.Filter{Input: node, Condition: condition}
	}
	project := projection(node, exprs)
	result := &vector.Batch{}
	for _, e := range exprs {
		result.Cols = append(result.Cols, vector.New(e.Type()))
	}
	options := c.execution()
	options.Threads = 1
	return result, c.each(project, options, result.Append)
}

// projection is the top of a plan. Nothing refers to its columns, which take IDs that the analyzer never gives.
func projection(input plan.Node, exprs []plan.Expr) *plan.Project {
	project := &plan.Project{Input: input, Exprs: exprs}
	for i, e := range exprs {
		project.Output = append(project.Output, plan.Column{ID: rowIDColumn.ID - 1 - plan.ColumnID(i), Type: e.Type()})
	}
	return project
}

// rowIDColumn carries a row's ID beside columns that the analyzer numbered.
var rowIDColumn = plan.Column{ID: -1, Name: "row", Type: types.Int8}

func fieldsOf(columns []plan.Column) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// places returns 0, 1, and so on up to n-1.
func places(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func (c *Command) noteInput(relation rowsource.Relation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inputs = append(c.inputs, relation)
}

// Progress estimates how much of its tables and files the statement has read, from 0 to 1. It is negative if unknown.
// It may be called from any goroutine.
func (c *Command) Progress() float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	var done, total float64
	for _, relation := range c.inputs {
		if meter, ok := relation.(interface{ Progress() float64 }); ok && meter.Progress() > 0 {
			weight := float64(relation.EstimateRows())
			done, total = done+weight*min(meter.Progress(), 1), total+weight
		}
	}
	if total == 0 {
		return -1
	}
	return done / total
}

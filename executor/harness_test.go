package executor

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

var testFunctions = &function.Env{Zone: time.UTC}

// testTable is a relation in memory that counts its use.
type testTable struct {
	fields           []types.Field
	rows             *vector.Batch
	rowsRead, opened atomic.Int64
}

func (t *testTable) Name() string          { return "test" }
func (t *testTable) Fields() []types.Field { return t.fields }
func (t *testTable) EstimateRows() int64   { return int64(t.rows.Len) }

func (t *testTable) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	t.opened.Add(1)
	r, fields := newRun(&Options{BatchRows: request.BatchRows}, eval.Env{Context: ctx}), pick(&vector.Batch{}, t.rows, request.Fields)
	return testReading{t, r, r.newRowRange(t.rows.Len, func() rangeReader {
		view := vector.NewBatch(fields.Types())
		return func(from, to int) (*vector.Batch, error) {
			t.rowsRead.Add(int64(to - from))
			view.View(fields, from, to)
			return view, nil
		}
	})}, nil
}

type testReading struct {
	table *testTable
	run   *run
	src   source
}

func (r testReading) NewCursor() rowsource.Cursor {
	cursor, _ := r.src.newCursor(&r.run.env)
	return cursor
}

func (r testReading) Close() error {
	r.table.opened.Add(-1)
	return nil
}

type testCatalog map[string]*testTable

func (c testCatalog) Table(_, name string) (*analyze.Table, error) {
	if c[name] == nil {
		return nil, nil
	}
	return &analyze.Table{Name: name, Relation: c[name]}, nil
}

func (testCatalog) TableNames(string) []string                              { return nil }
func (testCatalog) File(string) (rowsource.Relation, error)                 { return nil, nil }
func (testCatalog) TableFunction(string) analyze.TableFunction              { return nil }
func (testCatalog) Function(string, []types.Type) (*function.Scalar, error) { return nil, nil }

func (c testCatalog) plan(t testing.TB, sql string) plan.Node {
	statement, err := parser.Parse(sql)
	require.NoError(t, err, sql)
	node, err := analyze.Query(statement.(*ast.Query), analyze.Options{Catalog: c, Env: testFunctions})
	require.NoError(t, err, sql)
	return rewrite.Plan(node, rewrite.Options{Env: testFunctions})
}

// execute passes each batch to visit, and checks that the run leaves nothing open or charged.
func (c testCatalog) execute(ctx context.Context, t testing.TB, node plan.Node, options Options, visit func(*vector.Batch)) error {
	if options.Memory == nil {
		options.Memory = memory.NewBudget(1 << 40)
	}
	options.Functions = testFunctions
	execution := Start(ctx, node, options)
	batch, err := execution.Next()
	for ; batch != nil; batch, err = execution.Next() {
		require.Positive(t, batch.Len)
		visit(batch)
	}
	require.NoError(t, execution.Close())
	require.Zero(t, options.Memory.Used())
	for name, table := range c {
		require.Zero(t, table.opened.Load(), name)
	}
	return err
}

// create adds a table of a query's rows.
func (c testCatalog) create(t testing.TB, name, sql string) {
	node := c.plan(t, sql)
	table := &testTable{rows: vector.NewBatch(columnTypes(node.Columns()))}
	for _, column := range node.Columns() {
		table.fields = append(table.fields, types.Field{Name: column.Name, Type: column.Type})
	}
	require.NoError(t, c.execute(t.Context(), t, node, Options{}, func(batch *vector.Batch) { require.NoError(t, table.rows.Append(batch)) }))
	c[name] = table
}

// try returns a line for each row.
func (c testCatalog) try(t testing.TB, sql string, options Options) (lines []string, err error) {
	err = c.execute(t.Context(), t, c.plan(t, sql), options, func(batch *vector.Batch) {
		cells := make([]string, len(batch.Cols))
		for row := range batch.Len {
			for i, column := range batch.Cols {
				if cells[i] = "null"; !column.IsNull(row) {
					cells[i] = string(textio.Append(nil, column, row, nil))
				}
			}
			lines = append(lines, strings.Join(cells, " "))
		}
	})
	return lines, err
}

func (c testCatalog) query(t testing.TB, sql string, options Options) []string {
	lines, err := c.try(t, sql, options)
	require.NoError(t, err, sql)
	return lines
}

// spilled reports whether any node wrote to a temporary file.
func spilled(s *Statistics) bool {
	for _, node := range s.nodes {
		if node.detail("Spilled Bytes").Count > 0 {
			return true
		}
	}
	return false
}

package pattern_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/analyze/rewrite"
	"github.com/minidb/minidb/executor"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/rpr/rprtest"
	"github.com/minidb/minidb/window"
	"github.com/minidb/minidb/window/pattern"
	"github.com/minidb/minidb/window/pattern/operand"
	"github.com/minidb/minidb/window/pattern/outlook"
)

// planned is a pattern over one partition, whose rows are already in order.
type planned struct {
	t    *testing.T
	node *plan.Recognize
	rows *vector.Batch
	env  *eval.Env
}

// labelMeasures describe a match whole, given a column id that numbers the rows from zero.
const labelMeasures = "MEASURES FIRST(id) AS start, string_agg(CLASSIFIER(), '') AS labels"

// noTables is the catalog of queries that read only VALUES and generate_series.
type noTables struct{ analyze.Catalog }

func (noTables) TableFunction(string) analyze.TableFunction { return nil }

func (noTables) Function(string, []types.Type) (*function.Scalar, error) { return nil, nil }

func planPattern(t *testing.T, sql string) *planned {
	statement, err := parser.Parse(sql)
	require.NoError(t, err, sql)
	functions := &function.Env{Zone: time.UTC}
	root, err := analyze.Query(statement.(*ast.Query), analyze.Options{Catalog: noTables{}, Env: functions})
	require.NoError(t, err, sql)
	p := &planned{t: t, env: &eval.Env{Context: t.Context(), Functions: functions}}
	plan.Walk(rewrite.Plan(root, rewrite.Options{Env: functions}), func(node plan.Node) {
		if recognize, ok := node.(*plan.Recognize); ok {
			p.node = recognize
		}
	})
	p.rows = operand.NewBatch(p.node.Input.Columns())
	input := executor.Start(t.Context(), p.node.Input, executor.Options{Functions: functions, Threads: 1})
	defer func() { require.NoError(t, input.Close()) }()
	for {
		batch, err := input.Next()
		require.NoError(t, err, sql)
		if batch == nil {
			return p
		}
		require.NoError(t, p.rows.Append(batch))
	}
}

func (p *planned) slice(from, to int) *vector.Batch {
	view := operand.NewBatch(p.node.Input.Columns())
	view.View(p.rows, from, to)
	return view
}

func appendLines(lines []string, batch *vector.Batch) []string {
	for row := range batch.Len {
		cells := make([]string, len(batch.Cols))
		for i, column := range batch.Cols {
			if !column.IsNull(row) {
				cells[i] = string(textio.Append(nil, column, row, nil))
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

// run gives a runner the rows in pieces of the sizes that piece returns, and hands on its output. It returns the search's steps.
func (p *planned) run(off shortcut.Set, piece func() int, emit func(*vector.Batch)) (int64, error) {
	program, err := pattern.Compile(p.node, pattern.Options{Disabled: off})
	require.NoError(p.t, err)
	runner, err := program.NewRunner(p.env)
	require.NoError(p.t, err)
	defer runner.Close()
	err = p.feed(runner, piece, emit)
	return runner.Steps(), err
}

// relay is run for a relay, whose legs are so short that a few rows make many.
func (p *planned) relay(off shortcut.Set, random *rand.Rand) (lines []string, err error) {
	program, err := pattern.Compile(p.node, pattern.Options{Disabled: off, BatchRows: 1 + random.IntN(24)})
	require.NoError(p.t, err)
	relay, err := program.NewRelay(p.env, 2+random.IntN(4))
	require.NoError(p.t, err)
	defer relay.Close()
	err = p.feed(relay, func() int { return 1 + random.IntN(p.rows.Len) }, func(batch *vector.Batch) { lines = appendLines(lines, batch) })
	return lines, err
}

type blockRunner interface {
	Load(block window.Block) error
	Next() (*vector.Batch, error)
	Keep() int
}

func (p *planned) feed(runner blockRunner, piece func() int, emit func(*vector.Batch)) error {
	for from, to := 0, 0; to < p.rows.Len; from += runner.Keep() {
		block := window.Block{Continued: to > 0}
		to = min(to+piece(), p.rows.Len)
		block.Rows, block.Starts, block.Open = p.slice(from, to), []int32{0, int32(to - from)}, to < p.rows.Len
		require.NoError(p.t, runner.Load(block))
		for {
			batch, err := runner.Next()
			if err != nil {
				return err
			}
			if batch == nil {
				break
			}
			emit(batch)
		}
	}
	return nil
}

func newPartition(stream *pattern.Stream) pattern.Partition {
	return pattern.Partition{Cursor: &pattern.Cursor{}, Digest: make([]outlook.Range, stream.DigestRanges())}
}

// stream gives a stream the rows in random pieces, skims what it may, and stores the progress now and then.
// It returns the output in no particular order, and the first error of an attempt.
func (p *planned) stream(random *rand.Rand) (lines []string, failure error) {
	program, err := pattern.Compile(p.node, pattern.Options{Live: true})
	require.NoError(p.t, err)
	stream, err := program.NewStream(p.env, func(batch *vector.Batch) error {
		lines = appendLines(lines, batch)
		return nil
	}, func(_ int, err error) { failure = err })
	require.NoError(p.t, err)
	defer stream.Close()
	keys := p.rows.Cols[operand.ColumnIndex(p.node.Input.Columns(), p.node.OrderBy[0].Column)]
	state, deadline, from, to := newPartition(stream), vector.Null(keys.Type), 0, 0
	arrival := func(from int) *pattern.Arrival {
		return &pattern.Arrival{Rows: p.slice(from, to), Starts: []int32{0, int32(to - from)}, Watermark: keys.Value(to - 1), Ended: to == p.rows.Len}
	}
	search := func(state pattern.Partition) *pattern.Progress {
		require.NoError(p.t, stream.LoadToSearch(arrival(from)))
		progress, err := stream.Search(0, state)
		require.NoError(p.t, errors.Join(err, stream.Flush()))
		return progress
	}
	apply := func(progress *pattern.Progress) {
		from, state.Waiting = from+progress.Keep, slices.Clone(progress.Waiting)
		if progress.Moved {
			deadline = progress.Deadline
		}
	}
	for to < p.rows.Len {
		to = min(to+1+random.IntN(1+random.IntN(30)), p.rows.Len)
		// A copy is searched beside each skim, to show that the skim missed nothing.
		stored, err := state.AppendBinary(nil)
		copied := newPartition(stream)
		require.NoError(p.t, errors.Join(err, copied.UnmarshalBinary(stored)))
		var skimmed *pattern.Progress
		if first, ok := stream.SkimFrom(state.Cursor, to-from); ok && to < p.rows.Len && random.IntN(8) > 0 {
			require.NoError(p.t, stream.LoadToSkim(arrival(from+first)))
			skimmed = stream.Skim(0, state, to-from)
		}
		if skimmed == nil {
			state = copied
			apply(search(state))
			continue
		}
		held := from
		apply(skimmed)
		if !deadline.Null && deadline.Lane <= keys.Data[to-1] {
			apply(search(state))
			continue
		}
		from, held = held, from
		require.False(p.t, search(copied).Told, "rows up to %d were skimmed, but gave output", to)
		from = held
	}
	return lines, failure
}

// plainMatches matches by the reference, and computes every operand of every test afresh.
// It returns labelMeasures of each match. A span is a number of the ordering key's units.
func (p *planned) plainMatches(span int64) (lines []string, failure error) {
	q := operand.NewQuery(p.node, nil)
	block, err := q.NewBlock(p.env)
	require.NoError(p.t, err)
	require.NoError(p.t, block.Load(p.rows, []int32{0, int32(p.rows.Len)}))
	var tests []func(*rprtest.Match) (bool, error)
	for _, variable := range p.node.Variables[:len(q.Names)] {
		tests = append(tests, p.plainTest(block, variable.Condition))
	}
	reference := &rprtest.Reference{Spec: rpr.Spec{Pattern: p.node.Pattern}, Rows: p.rows.Len}
	reference.Skip = rpr.Skip{Kind: rpr.SkipKind(p.node.Skip.Kind), Target: q.Set(p.node.Skip.Variable)}
	reference.Test = func(m *rprtest.Match) (passes bool) {
		if failure == nil {
			passes, failure = tests[m.Labels[len(m.Labels)-1].Variable](m)
		}
		return passes
	}
	if keys := block.Column(p.node.OrderBy[0].Column).Data; span >= 0 {
		reference.SpanEnd = func(start, end int) int {
			row := start
			for row < end && max(keys[row]-keys[start], keys[start]-keys[row]) < span {
				row++
			}
			return row
		}
	}
	matches, err := reference.Find()
	for _, m := range matches {
		labels := ""
		for _, label := range m.Labels {
			labels += q.Names[label.Variable]
		}
		if labels == "" {
			lines = append(lines, " ")
		} else {
			lines = append(lines, fmt.Sprint(m.Start, " ", labels))
		}
	}
	if failure != nil {
		return nil, failure
	}
	return lines, err
}

// plainTest tests a condition's conjuncts in turn.
func (p *planned) plainTest(block *operand.Block, condition plan.Expr) func(*rprtest.Match) (bool, error) {
	if condition == nil {
		return func(*rprtest.Match) (bool, error) { return true, nil }
	}
	reads := operand.Lowering{Input: block.Input}
	lowered := reads.Lower(condition)
	test, err := eval.CompileCondition(lowered, reads.Columns, p.env)
	require.NoError(p.t, err)
	aggregators, err := block.NewAggregators(&reads)
	require.NoError(p.t, err)
	operands := operand.NewBatch(reads.Columns)
	operands.Len = 1
	return func(m *rprtest.Match) (bool, error) {
		for i, o := range reads.Operands {
			if err := fillPlainly(operands.Cols[i], o, m, block, aggregators[o.Aggregation]); err != nil {
				return false, err
			}
		}
		accepted, err := test.Test(operands)
		return err == nil && accepted.Has(0), err
	}
}

func fillPlainly(out *vector.Vector, o operand.Operand, m *rprtest.Match, block *operand.Block, aggregator *operand.Aggregator) error {
	switch o.Kind {
	case operand.Number:
		return out.Fill(vector.IntValue(m.Number), 1)
	case operand.Aggregate:
		members := m.Rows(block.Set(o.Aggregation.Variable))
		if aggregator == nil {
			return out.Fill(vector.IntValue(int64(len(members))), 1)
		}
		var listed operand.Listing
		for _, row := range members {
			listed.Add(0, int32(row), int32(row+1), operand.NoLabel)
		}
		listed.Spell()
		result, err := aggregator.OverListed(&listed, nil, []int32{0}, []int32{listed.Length})
		if err == nil {
			out.View(result, 0, 1)
		}
		return err
	}
	members, row := m.Rows(block.Set(o.At.Variable)), rpr.NoRow
	if !o.At.First {
		slices.Reverse(members)
	}
	if o.At.Logical < len(members) {
		row = block.Step(members[o.At.Logical], o.At.Physical, 0, 0)
	}
	if o.Kind == operand.Presence {
		return out.Fill(vector.BoolValue(row != rpr.NoRow), 1)
	}
	out.GatherOrNull(block.Rows.Cols[o.Column], []int32{int32(row)})
	return nil
}

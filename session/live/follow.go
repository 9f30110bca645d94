package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
)

// Following is the statement that runs a pattern over a followed file.
type Following struct {
	Context   context.Context
	Written   ast.Node
	Resources Resources
	Warn      func(*sqlerr.Error)
}

// Plan readies a plan that reads a followed file. A pattern over the file, with the filters and projections around it,
// becomes a scan of a relation that gives each match when it is final. Whatever would wait for the file's end is refused.
func (f Following) Plan(node plan.Node) (plan.Node, error) {
	if !readsFollowed(node) {
		return node, nil
	}
	if _, top := flatten(node); isPattern(top) {
		return f.replace(node)
	}
	for _, subquery := range plan.Subqueries(node) {
		if readsFollowed(subquery.Plan) {
			return nil, Refusal("follow a file in a subquery of an expression").At(subquery.Pos)
		}
	}
	var err error
	switch node := node.(type) {
	case *plan.Scan:
	case *plan.Filter, *plan.Project, *plan.Limit, *plan.Expand:
		plan.ReplaceInputs(node, func(input plan.Node) plan.Node {
			input, err = f.Plan(input)
			return input
		})
	case *plan.With:
		if slices.ContainsFunc(node.Tables, func(table *plan.CommonTable) bool { return readsFollowed(table.Plan) }) {
			return nil, Refusal("follow a file in a WITH query that is materialized or read twice").At(f.Written.Pos())
		}
		node.Input, err = f.Plan(node.Input)
	case *plan.Join:
		return f.planJoin(node)
	default:
		err = refuseNode(node, f.Written)
	}
	return node, err
}

// planJoin allows a join in which each row from the file can be looked up as it comes. That is the left side.
func (f Following) planJoin(join *plan.Join) (_ plan.Node, err error) {
	ordered := &plan.Project{Input: join, Output: join.Columns()}
	for _, column := range ordered.Output {
		ordered.Exprs = append(ordered.Exprs, column.Ref())
	}
	if join.Kind == plan.InnerJoin && !join.Lateral && join.Limit == 0 && readsFollowed(join.Right) {
		join.Left, join.Right = join.Right, join.Left
	}
	if readsFollowed(join.Right) || join.Kind == plan.RightJoin || join.Kind == plan.FullJoin {
		return nil, Refusal("have a join that needs the whole of a followed file").At(joinPos(f.Written)).
			WithHint("Follow one file, on the left of an inner or a left join.")
	}
	join.Left, err = f.Plan(join.Left)
	return ordered, err
}

func isPattern(node plan.Node) bool {
	_, is := node.(*plan.Recognize)
	return is
}

func readsFollowed(root plan.Node) (found bool) {
	plan.Walk(root, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok && !found {
			_, found = scan.Relation.(rowsource.Followed)
		}
	})
	return found
}

func (f Following) replace(node plan.Node) (plan.Node, error) {
	if err := CheckExprs(node); err != nil {
		return node, err
	}
	query, err := Split(node, f.Written)
	if err != nil {
		return node, err
	}
	file := query.Scan.Relation.(rowsource.Followed)
	asked := file.Following()
	given := []Option{{"lateness", asked.Lateness.Text, asked.Lateness.Pos}, {"idle", asked.Idle.Text, asked.Idle.Pos}}
	call := lastPos(ast.All[*ast.TableFunction](f.Written), f.Written)
	options, err := ParseOptions(slices.DeleteFunc(given, func(o Option) bool { return o.Value == "" }), query.EventType(), call)
	if err != nil {
		return node, err
	}
	if warning, err := query.UnboundedWarning(); err != nil {
		return node, err
	} else if warning != nil {
		f.Warn(warning)
	}
	// The answer is to depend on the file alone, and not on when or in which zone it is read.
	options.maxAhead = off

	matches := &feed{name: "live pattern over " + file.Name()}
	scan := &plan.Scan{Relation: matches, Output: node.Columns()}
	for i, column := range scan.Output {
		matches.fields = append(matches.fields, types.Field{Name: column.Name, Type: column.Type})
		scan.Fields = append(scan.Fields, i)
	}
	matches.run = func(yield func(*vector.Batch) error) error {
		return (&follower{Following: f, yield: yield}).run(query, options)
	}
	return scan, nil
}

// follower feeds a tracker from a file, and is its listener.
type follower struct {
	Following
	yield   func(*vector.Batch) error
	tracker *tracker
	clock   quietClock
}

func (f *follower) run(query *Query, options Options) (err error) {
	scanned := make([]int, len(query.Scan.Fields))
	for i := range scanned {
		scanned[i] = i
	}
	if f.tracker, err = newTracker(query, options, columnTypes(query.Scan.Output), scanned, f.Resources); err != nil {
		return err
	}
	defer f.tracker.close()
	f.tracker.serve(f.Context, f)
	f.clock.from = beginning

	// The scan's bounds are left out, since rows that a filter drops move the watermark too.
	request := rowsource.ScanRequest{Fields: query.Scan.Fields, BatchRows: vector.DefaultBatchRows, Memory: f.Resources.Memory}
	reading, err := query.Scan.Relation.Open(f.Context, request)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, reading.Close()) }()
	for cursor := reading.NewCursor(); ; {
		_, claimed, err := cursor.Claim()
		switch {
		case err != nil:
			return err
		case !claimed:
			return f.advance(end)
		}
		if err := drain(cursor.Next, f.take); err != nil {
			return err
		}
		// A file that has nothing new gives morsels without rows, so that the clock is looked at.
		if err := f.advance(f.clock.watermarkAt(time.Now(), options.idle)); err != nil {
			return err
		}
	}
}

func (f *follower) take(rows *vector.Batch) error {
	t := f.tracker
	if err := t.take(rows, lateness{below: t.watermark, rowByRow: true}); err != nil {
		return err
	}
	f.clock = quietClock{since: time.Now(), from: t.watermark}
	return nil
}

func (f *follower) advance(to instant) error {
	if err := f.tracker.advance(to); err != nil {
		return err
	}
	return f.tracker.search()
}

func (f *follower) matched(rows *vector.Batch) error { return f.yield(rows) }

func (f *follower) late(rows *vector.Batch) error {
	f.Warn(sqlerr.New(sqlerr.Warning, "%s came too late, and will not be matched", countOf(rows.Len, "line")).
		WithDetail("A line is late if its event time is NULL, or lies more than lateness before that of an earlier line."))
	return nil
}

func (f *follower) ahead(int) {}

func (f *follower) failed(err *sqlerr.Error) {
	warning := *err
	warning.Message = "error in the live pattern: " + err.Message
	f.Warn(&warning)
}

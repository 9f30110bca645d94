package command

import (
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/storage/catalog"
)

// findLiveView returns the live view that a name must mean.
func (c *Command) findLiveView(name ast.ObjectName) (*catalog.View, error) {
	if err := c.checkDatabase(name); err != nil {
		return nil, err
	}
	found := c.find(name.Schema.Name, name.Name.Name)
	return found.view, c.expect(found, ast.LiveViewObject, name)
}

func (c *Command) subscribe(statement *ast.Subscribe) (Outcome, error) {
	view, err := c.findLiveView(statement.Name)
	if err != nil {
		return Outcome{}, err
	}
	request := live.Request{View: view.Name, Warn: c.client.Warn}
	if statement.After != nil {
		after, err := c.argument(statement.After, "AFTER", types.Int8)
		if err != nil {
			return Outcome{}, err
		}
		request.After = &after.Lane
	}
	if statement.Wait != nil {
		wait, err := c.argument(statement.Wait, "WAIT", types.Interval)
		if err != nil {
			return Outcome{}, err
		}
		request.Wait = new(live.Duration(wait))
		if *request.Wait < 0 {
			return Outcome{}, sqlerr.New(sqlerr.InvalidParameterValue, "WAIT must not be negative").At(statement.Wait.Pos())
		}
	}
	if err := c.client.LetGo(); err != nil {
		return Outcome{}, err
	}
	rows, err := c.client.LiveViews.Subscribe(c.Context, request)
	if err != nil {
		return Outcome{}, sqlerr.Locate(err, statement.Name.Pos())
	}
	return Outcome{Verb: "SELECT", Counted: true, Fields: rows.Fields, Rows: rows, Endless: true}, nil
}

func (c *Command) copySubscription(statement *ast.Copy, binary bool) (int64, error) {
	if statement.File != nil && statement.Subscribe.Wait == nil {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cannot copy a subscription without WAIT to a file").At(statement.File.Pos()).
			WithDetail("A file appears only when it is whole.").WithHint("Copy it TO STDOUT.")
	}
	source, err := c.subscribe(statement.Subscribe)
	if err != nil {
		return 0, err
	}
	return c.writeOut(statement, source, binary)
}

func (c *Command) advance(statement *ast.Advance) error {
	found, err := c.claim(statement.Name, "ALTER LIVE VIEW")
	if err != nil {
		return err
	}
	if !found.exists() && statement.IfExists {
		c.notice(sqlerr.SuccessfulCompletion, "relation %q does not exist, skipping", statement.Name.Name.Name)
		return nil
	}
	if err := c.expect(found, ast.LiveViewObject, statement.Name); err != nil {
		return err
	}
	written, err := c.evaluate(statement.To)
	if err != nil {
		return err
	}
	if strings.EqualFold(strings.TrimSpace(textio.Format(written, c.env.Zone)), "infinity") {
		return c.live.Advance(c.LiveHost(), found.view, nil)
	}
	to, err := c.convert(written, statement.To, "ADVANCE TO", watermarkType(found.view))
	if err != nil {
		return err
	}
	return sqlerr.Locate(c.live.Advance(c.LiveHost(), found.view, &to), statement.To.Pos())
}

func watermarkType(view *catalog.View) types.Type {
	if view.Live.EventType.IsInteger() {
		return types.Int8
	}
	return view.Live.EventType.Base()
}

// selecting returns the query that computes some expressions.
func selecting(exprs ...ast.Expr) *ast.Query {
	body := &ast.Select{}
	for _, e := range exprs {
		body.Items = append(body.Items, &ast.SelectItem{Loc: ast.Loc{At: e.Pos()}, Expr: e})
	}
	return &ast.Query{Body: body}
}

// evaluate computes an expression, which may hold subqueries.
func (c *Command) evaluate(e ast.Expr) (value vector.Value, err error) {
	node, err := c.planQuery(selecting(e))
	if err != nil {
		return value, err
	}
	rows := 0
	err = c.each(node, c.execution(), func(batch *vector.Batch) error {
		rows += batch.Len
		value = batch.Cols[0].Value(0)
		return nil
	})
	if err == nil && rows != 1 {
		err = sqlerr.New(sqlerr.CardinalityViolation, "the expression must give one value").At(e.Pos())
	}
	return value, err
}

// argument computes the value of a clause, which must be of a type and not NULL.
func (c *Command) argument(e ast.Expr, clause string, to types.Type) (vector.Value, error) {
	value, err := c.evaluate(e)
	if err != nil {
		return value, err
	}
	return c.convert(value, e, clause, to)
}

// convert casts a value as an assignment would, and reads text as a literal.
func (c *Command) convert(value vector.Value, at ast.Node, clause string, to types.Type) (vector.Value, error) {
	switch {
	case value.Null:
		return value, sqlerr.New(sqlerr.NullValueNotAllowed, "argument of %s must not be null", clause).At(at.Pos())
	case value.Type.Is(types.TextKind):
		parsed, err := textio.Parse(value.Text, to, c.env.Zone)
		return parsed, sqlerr.Locate(err, at.Pos())
	case value.Type.Base() == to:
		return value, nil
	}
	cast, err := function.Cast(value.Type, to, function.Assignment)
	if err != nil {
		return value, sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", clause, to, value.Type).At(at.Pos())
	}
	return eval.Constant(&plan.Call{Func: cast, Args: []plan.Expr{&plan.Const{Value: value}}, Pos: at.Pos()}, c.evaluation())
}

var shortNames = strings.NewReplacer(" without time zone", "", " with time zone", "tz")

// describeLive tells what SUBSCRIBE or ADVANCE takes. A clause that is a bare parameter gives that its type.
func (c *Command) describeLive(statement ast.Statement, declared []types.Type) (*analyze.Description, error) {
	var exprs []ast.Expr
	var fields []types.Field
	expect := func(e ast.Expr, t types.Type) {
		if e == nil {
			return
		}
		if _, bare := e.(*ast.Param); bare {
			e = &ast.Cast{Loc: ast.Loc{At: e.Pos()}, Operand: e, Type: &ast.TypeName{Name: shortNames.Replace(t.String())}}
		}
		exprs = append(exprs, e)
	}
	switch statement := statement.(type) {
	case *ast.Subscribe:
		view, err := c.findLiveView(statement.Name)
		if err != nil {
			return nil, err
		}
		fields = live.FieldsOf(view)
		expect(statement.After, types.Int8)
		expect(statement.Wait, types.Interval)
	case *ast.Advance:
		// A view that is missing is reported when the statement runs.
		if view, err := c.findLiveView(statement.Name); err == nil {
			expect(statement.To, watermarkType(view))
		}
	}
	description, err := analyze.Describe(selecting(exprs...), declared, c.analysis())
	if err != nil {
		return nil, err
	}
	return &analyze.Description{Params: description.Params, Fields: fields}, nil
}

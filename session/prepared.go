package session

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/sysview"
)

// maxPrepared bounds the memory that a client which never deallocates can hold.
const maxPrepared = 10_000

// Description tells what a statement takes and gives.
type Description struct {
	Params      []types.Type
	Fields      []types.Field
	ReturnsRows bool
}

// Describe analyzes a statement without running it.
func (s *Session) Describe(ctx context.Context, statement *Statement) (description Description, err error) {
	err = s.step(func() (err error) {
		ctx, cancel := s.limit(ctx)
		defer cancel()
		description, err = s.describe(ctx, statement.tree, statement.ParamTypes)
		return statement.locate(err)
	})
	return description, err
}

func (s *Session) describe(ctx context.Context, tree ast.Statement, declared []types.Type) (Description, error) {
	if s.txn.block == failedBlock && !leavesFailure(tree) {
		return Description{}, ErrAborted
	}
	switch tree := tree.(type) {
	case *ast.Show:
		shown, err := s.show(tree)
		return Description{declared, shown.Fields, true}, err
	case *ast.DeclareCursor:
		described, err := s.describe(ctx, tree.Query, declared)
		return Description{Params: described.Params}, err
	case *ast.Fetch:
		c, err := s.cursor(tree.Name)
		if err != nil || tree.Move {
			return Description{Params: declared}, err
		}
		return Description{declared, c.fields, true}, nil
	case *ast.Execute, *ast.Explain:
		_, prepared, _, err := s.substitute(tree)
		if _, explains := tree.(*ast.Explain); err != nil || prepared != nil && explains {
			return Description{declared, command.ExplainFields, true}, err
		} else if prepared != nil {
			return Description{declared, prepared.Fields, prepared.ReturnsRows}, nil
		}
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete, *ast.CreateTableAs, *ast.Copy, *ast.Subscribe, *ast.Advance, *ast.Describe:
	default:
		return Description{Params: declared}, nil
	}
	c, err := s.newCommand(ctx, nil)
	if err != nil {
		return Description{}, err
	}
	described, err := c.Describe(tree, declared)
	if err != nil {
		return Description{}, err
	}
	_, isQuery := tree.(*ast.Query)
	return Description{described.Params, described.Fields, isQuery || described.Fields != nil}, nil
}

// Prepared is a statement that a session keeps under a name. It is planned anew each time it runs.
type Prepared struct {
	Statement *Statement
	Description
	// ParamOIDs are the types of the parameters as a client of the wire protocol knows them.
	ParamOIDs []uint32
	sql       string
	fromSQL   bool
}

// Prepare describes a statement and keeps it. The one with an empty name is replaced by the next.
func (s *Session) Prepare(ctx context.Context, name string, statement *Statement) (prepared *Prepared, err error) {
	err = s.step(func() (err error) {
		ctx, cancel := s.limit(ctx)
		defer cancel()
		prepared = &Prepared{Statement: statement, sql: statement.Source}
		return statement.locate(s.keep(ctx, name, prepared))
	})
	return prepared, err
}

func (s *Session) keep(ctx context.Context, name string, p *Prepared) (err error) {
	switch {
	case name == "":
		s.Deallocate(name)
	case s.prepared[name] != nil:
		return sqlerr.New(sqlerr.DuplicatePreparedStatement, "prepared statement %q already exists", name)
	case len(s.prepared) >= maxPrepared:
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a session can have at most %d prepared statements", maxPrepared)
	}
	p.Description, err = s.describe(ctx, p.Statement.tree, p.Statement.ParamTypes)
	if err != nil {
		return err
	}
	for _, t := range p.Params {
		p.ParamOIDs = append(p.ParamOIDs, pgwire.Describe(t.Base()).OID)
	}
	s.editPrepared(func() { s.prepared[name] = p })
	return nil
}

// editPrepared leaves the map alone that a query over pg_prepared_statements may be reading.
func (s *Session) editPrepared(edit func()) {
	if len(s.results) > 0 {
		s.prepared = maps.Clone(s.prepared)
	}
	edit()
}

// Prepared returns a statement that was kept by Prepare or PREPARE.
func (s *Session) Prepared(name string) (*Prepared, error) {
	if prepared := s.prepared[name]; prepared != nil {
		return prepared, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidStatementName, "prepared statement %q does not exist", name).
		Suggest(name, slices.Sorted(maps.Keys(s.prepared)))
}

// Deallocate forgets a prepared statement, if there is one of that name.
func (s *Session) Deallocate(name string) { s.editPrepared(func() { delete(s.prepared, name) }) }

// Check refuses a result whose columns are no longer those that the statement was described with.
func (p *Prepared) Check(result *Result) error {
	if !slices.EqualFunc(p.Fields, result.Fields, func(a, b types.Field) bool {
		return pgwire.Describe(a.Type.Base()).OID == pgwire.Describe(b.Type.Base()).OID
	}) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cached plan must not change result type")
	}
	return nil
}

func (s *Session) prepareNamed(ctx context.Context, prepare *ast.Prepare) error {
	statement := &Statement{tree: prepare.Statement}
	for _, name := range prepare.Types {
		declared, err := analyze.Type(name)
		if err != nil {
			return err
		}
		statement.ParamTypes = append(statement.ParamTypes, declared)
	}
	prepared := &Prepared{Statement: statement, sql: prepare.Source.Text, fromSQL: true}
	return sqlerr.Locate(s.keep(ctx, prepare.Name.Name, prepared), prepare.Name.Pos())
}

// substitute puts the prepared statement in the place of an EXECUTE, which may stand under EXPLAIN.
func (s *Session) substitute(tree ast.Statement) (ast.Statement, *Prepared, *ast.Execute, error) {
	switch tree := tree.(type) {
	case *ast.Explain:
		explain := *tree
		inner, prepared, execute, err := s.substitute(tree.Statement)
		explain.Statement = inner
		return &explain, prepared, execute, err
	case *ast.Execute:
		prepared, err := s.Prepared(tree.Name.Name)
		if err != nil {
			return nil, nil, nil, sqlerr.Locate(err, tree.Name.Pos())
		}
		switch prepared.Statement.tree.(type) {
		case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete:
			return prepared.Statement.tree, prepared, tree, nil
		}
		return nil, nil, nil, sqlerr.Unsupported("EXECUTE of anything but SELECT, INSERT, UPDATE and DELETE").At(tree.Pos())
	}
	return tree, nil, nil, nil
}

// bind makes the arguments of EXECUTE the command's parameters.
func (p *Prepared) bind(c *command.Command, execute *ast.Execute) (err error) {
	if len(execute.Args) != len(p.Params) {
		return sqlerr.New(sqlerr.SyntaxError, "wrong number of parameters for prepared statement %q", execute.Name.Name).
			WithDetail("Expected %d parameters but got %d.", len(p.Params), len(execute.Args)).At(execute.Name.Pos())
	}
	params := make([]vector.Value, len(p.Params))
	for i, arg := range execute.Args {
		params[i], err = c.Constant(arg, p.Params[i])
		if err != nil {
			return err
		}
	}
	c.Bind(params)
	return nil
}

func (s *Session) deallocate(name ast.Ident) (verb string, err error) {
	if name.IsZero() {
		s.prepared = map[string]*Prepared{}
		return "DEALLOCATE ALL", nil
	}
	_, err = s.Prepared(name.Name)
	s.Deallocate(name.Name)
	return "DEALLOCATE", sqlerr.Locate(err, name.Pos())
}

func (s *Session) discard(ctx context.Context, what string) error {
	if what == "all" {
		if err := s.standAlone("DISCARD ALL"); err != nil {
			return err
		}
		s.prepared = map[string]*Prepared{}
		s.abandonCursors(-1)
		if err := s.reset(ast.Ident{}, false); err != nil {
			return err
		}
	} else if what != "temp" {
		// No plans or sequence values are cached.
		return nil
	}
	c, err := s.newCommand(ctx, nil)
	if err != nil {
		return err
	}
	return c.DropTemporary()
}

func listPrepared(prepared map[string]*Prepared) []sysview.PreparedStatement {
	var list []sysview.PreparedStatement
	for name, p := range prepared {
		if name != "" {
			list = append(list, sysview.PreparedStatement{Name: name, SQL: p.sql, Params: p.Params, FromSQL: p.fromSQL})
		}
	}
	slices.SortFunc(list, func(a, b sysview.PreparedStatement) int { return cmp.Compare(a.Name, b.Name) })
	return list
}

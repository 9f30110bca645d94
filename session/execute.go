package session

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/command"
	"github.com/minidb/minidb/session/sysview"
)

// Statement is a parsed statement. It belongs to no session, and may be run any number of times.
// The zero Statement is empty: it does nothing.
type Statement struct {
	// ParamTypes may declare the types of the first parameters. The others, and any that are Unknown, are inferred.
	ParamTypes []types.Type
	// Source is the text that was parsed, with any other statements in it.
	Source string

	tree   ast.Statement
	offset int // of the statement in Source; the tree's positions count from there
}

// IsEmpty reports whether there is no statement.
func (st *Statement) IsEmpty() bool { return st.tree == nil }

// LeavesFailure reports whether the statement may run in a failed transaction block.
func (st *Statement) LeavesFailure() bool { return leavesFailure(st.tree) }

// EndsTransaction reports whether the statement is COMMIT or ROLLBACK.
func (st *Statement) EndsTransaction() bool {
	switch st.tree.(type) {
	case *ast.Commit, *ast.Rollback:
		return true
	}
	return false
}

// locate makes the position of an error count from the start of Source.
func (st *Statement) locate(err error) error {
	if err == nil {
		return nil
	}
	located := sqlerr.From(err)
	if located.Pos == 0 || st.offset == 0 {
		return located
	}
	return located.At(located.Pos + sqlerr.Pos(st.offset))
}

// Parse parses any number of statements. Positions in their errors, now and when they run, refer to sql.
// A mistake fails an open transaction block.
func (s *Session) Parse(sql string) (statements []*Statement, err error) {
	err = protect(func() error {
		statements, err = parse(sql)
		return err
	})
	if err != nil && s.txn != nil && s.txn.block != noBlock {
		s.Fail()
	}
	return statements, err
}

func parse(sql string) ([]*Statement, error) {
	pieces := []parser.Piece{{Text: sql}}
	if strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";") && utf8.ValidString(sql) {
		pieces = parser.Split(sql)
	}
	var statements []*Statement
	for _, piece := range pieces {
		statement := &Statement{Source: sql, offset: piece.Offset}
		var err error
		statement.tree, err = parser.Parse(piece.Text)
		if err != nil {
			return nil, statement.locate(err)
		}
		if !statement.IsEmpty() {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

// Run parses sql, runs its statements one after another, and returns the result of the last.
func (s *Session) Run(ctx context.Context, sql string, params ...vector.Value) (*Result, error) {
	statements, err := s.Parse(sql)
	if err != nil {
		return nil, err
	}
	last := &Statement{}
	if n := len(statements); n > 0 {
		statements, last = statements[:n-1], statements[n-1]
	}
	for _, statement := range statements {
		result, err := s.Execute(ctx, statement, params)
		if err != nil {
			return nil, err
		}
		if err := result.Drain(); err != nil {
			return nil, err
		}
	}
	return s.Execute(ctx, last, params)
}

// Execute runs a statement. A parameter of type Unknown is read like a string literal.
// A query streams, under ctx, until its result ends or is closed; any other statement is complete on return.
// Several results may be open at once; the end of a transaction block closes those that began in it.
func (s *Session) Execute(ctx context.Context, statement *Statement, params []vector.Value) (*Result, error) {
	result := &Result{session: s, statement: statement}
	err := s.step(func() (err error) {
		if s.txn.block == failedBlock && !leavesFailure(statement.tree) {
			return ErrAborted
		}
		s.caller = ctx
		ctx, result.cancel = s.limit(ctx)
		s.current = result
		s.noteStart(statement.Source, result.cancel)
		defer func() {
			if !s.results[result] && !result.Endless {
				result.cancel()
			}
		}()
		if err := ctx.Err(); err != nil && !leavesFailure(statement.tree) {
			return err
		}
		result.Zone = s.settings.Zone
		result.outcome, err = s.dispatch(ctx, statement.tree, params, result)
		if err != nil {
			return result.locate(err)
		}
		return result.start()
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// dispatch runs the statements that concern the session itself, and hands the others to a command.
func (s *Session) dispatch(ctx context.Context, tree ast.Statement, params []vector.Value, result *Result) (outcome command.Outcome, err error) {
	switch tree := tree.(type) {
	case nil:
	case *ast.Begin:
		outcome.Verb, err = s.beginBlock(tree)
	case *ast.Commit:
		outcome.Verb, err = s.endBlock(true)
	case *ast.Rollback:
		outcome.Verb, err = s.endBlock(false)
	case *ast.Savepoint:
		outcome.Verb, err = savepointWords[tree.Action].verb, s.savepoint(tree)
	case *ast.SetTransaction:
		outcome.Verb, err = "SET", s.setTransaction(tree)
	case *ast.Set:
		outcome.Verb, err = "SET", s.set(tree)
	case *ast.Reset:
		outcome.Verb, err = "RESET", s.reset(tree.Name, false)
	case *ast.Show:
		return s.show(tree)
	case *ast.Prepare:
		outcome.Verb, err = "PREPARE", s.prepareNamed(ctx, tree)
	case *ast.Deallocate:
		outcome.Verb, err = s.deallocate(tree.Name)
	case *ast.DeclareCursor:
		outcome.Verb, err = "DECLARE CURSOR", s.declareCursor(ctx, tree, result.statement.Source, params)
	case *ast.Fetch:
		return s.fetch(ctx, tree, result)
	case *ast.CloseCursor:
		outcome.Verb, err = s.closeCursors(tree.Name)
	case *ast.Discard:
		outcome.Verb, err = "DISCARD "+strings.ToUpper(tree.What), s.discard(ctx, tree.What)
	case *ast.Copy:
		if command.Follows(tree) {
			return s.followFile(ctx, tree)
		}
		return s.runCommand(ctx, tree, params, result)
	case *ast.Lock:
		if s.txn.block == noBlock {
			return outcome, onlyInBlocks("LOCK TABLE")
		}
		return s.runCommand(ctx, tree, params, result)
	case *ast.Checkpoint:
		outcome.Verb, err = "CHECKPOINT", s.db.store.Checkpoint()
	case *ast.Vacuum:
		outcome.Verb, err = "VACUUM", s.vacuum(ctx, tree)
	default:
		return s.runCommand(ctx, tree, params, result)
	}
	return outcome, err
}

func (s *Session) runCommand(ctx context.Context, tree ast.Statement, params []vector.Value, result *Result) (command.Outcome, error) {
	c, err := s.newCommand(ctx, params)
	if err != nil {
		return command.Outcome{}, err
	}
	result.command = c
	s.latest.Store(c)
	tree, prepared, execute, err := s.substitute(tree)
	if err != nil {
		return command.Outcome{}, err
	}
	if prepared != nil {
		if err := prepared.bind(c, execute); err != nil {
			return command.Outcome{}, err
		}
		// From here on, positions would point into the text of the PREPARE.
		result.statement = nil
	}
	return s.runOnDurableData(c, tree)
}

// runOnDurableData runs a statement that may send rows while it runs only once its snapshot is durable.
// A change of rows may build on commits that are not, to share their sync: see awaitSnapshot.
func (s *Session) runOnDurableData(c *command.Command, tree ast.Statement) (command.Outcome, error) {
	switch tree.(type) {
	case *ast.Insert, *ast.Update, *ast.Delete:
	default:
		if err := c.Tx.AwaitSnapshot(); err != nil {
			return command.Outcome{}, err
		}
	}
	outcome, err := c.Run(tree)
	s.txn.blind = outcome.Blind
	return outcome, err
}

func (s *Session) newCommand(ctx context.Context, params []vector.Value) (*command.Command, error) {
	tx, err := s.snapshot()
	if err != nil {
		return nil, err
	}
	// A query that streams keeps the settings and the prepared statements that it started with.
	current, prepared := s.settings, s.prepared
	source := &sysview.Source{
		Context: ctx, Tx: tx, Pool: s.db.store.Pool(), Settings: &current, Initial: &s.initial,
		User: s.options.User, Database: s.options.Database, ID: s.ID(),
		Sessions: s.db.activities, Signal: s.signal, Cursors: s.listCursors(),
		Prepared: func() []sysview.PreparedStatement { return listPrepared(prepared) },
	}
	// A statement's context ends with it, and whatever it has not released by then is garbage.
	budget := s.db.memory.NewBudget(current.MemoryLimit)
	context.AfterFunc(ctx, budget.Close)
	scope := command.Scope{Context: ctx, Tx: tx, Began: s.txn.began, Settings: &current, Memory: budget, Views: source, Client: &s.client}
	scope.Live = &s.txn.live
	return command.New(scope, params), nil
}

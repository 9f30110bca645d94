// Package command runs the statements that read or change a database: queries, DDL, DML, COPY and EXPLAIN.
// Transactions are the caller's: after an error it must roll back. It is not supported API.
package command

import (
	"context"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

// Client is what stays the same for all statements of a session.
type Client struct {
	Files      fileio.Access
	CopyIn     func(CopyFormat) (io.Reader, error) // nil to refuse COPY FROM STDIN
	CopyOut    func(CopyFormat) (io.Writer, error) // nil to refuse COPY TO STDOUT
	Notify     func(*sqlerr.Error)
	Registered map[string]rowsource.Relation // read like temporary tables
	Functions  map[string][]*analyze.Routine // in Go, by name
	Warn       func(*sqlerr.Error)
	LiveViews  *live.Views
	// LetGo commits the statement's transaction, unless BEGIN began it. The statement must not use Tx afterwards.
	LetGo  func() error
	Remote Remote // nil unless queries run elsewhere
}

// CopyFormat describes the data of a COPY.
type CopyFormat struct {
	Context context.Context // ends with the statement
	Columns int
	Binary  bool
}

// Command is one execution of a statement.
type Command struct {
	Context  context.Context
	Tx       *storage.Tx
	Settings *settings.Values

	views  *sysview.Source
	client *Client
	live   *live.Changes
	params []vector.Value
	env    *function.Env
	budget *memory.Budget
	files  map[string]rowsource.Relation
	// liveViews are those that the statement reads.
	liveViews []*catalog.View
	// follows means that one of the files is followed.
	follows bool

	mu     sync.Mutex // Progress reads inputs while the statement runs
	inputs []rowsource.Relation
}

// Scope is what a statement takes from its session.
type Scope struct {
	Context  context.Context
	Tx       *storage.Tx
	Began    time.Time // of the transaction
	Settings *settings.Values
	Memory   *memory.Budget
	Views    *sysview.Source
	Client   *Client
	Live     *live.Changes // of the transaction
}

// New prepares for a statement.
func New(scope Scope, params []vector.Value) *Command {
	budget := scope.Memory
	return &Command{
		Context:  scope.Context,
		Tx:       scope.Tx,
		Settings: scope.Settings,
		views:    scope.Views,
		client:   scope.Client,
		live:     scope.Live,
		params:   params,
		env:      &function.Env{Zone: scope.Settings.Zone, Now: scope.Began, Context: scope.Context, Memory: budget},
		budget:   budget,
	}
}

// Changes returns the settings that the statement has changed through set_config.
func (c *Command) Changes() []sysview.Change { return c.views.Changes() }

// Rows is a stream of batches, each valid until the next call.
type Rows interface {
	Next() (*vector.Batch, error)
	Close() error
}

// Outcome is what a statement gives back.
type Outcome struct {
	Verb    string // such as "INSERT 0" or "DROP TABLE"
	Count   int64
	Counted bool // the tag ends with the count
	Fields  []types.Field
	Rows    Rows // nil unless the statement returns rows
	// Streaming means that the statement runs as its rows are read, and that they are its count.
	Streaming bool
	// Blind means that the outcome tells nothing of the rows in the database.
	Blind bool
	// Endless means that rows come as things happen, perhaps for ever, so that each batch is to be sent on at once.
	Endless bool
}

// Tag returns the command tag for a count of rows.
func (o *Outcome) Tag(count int64) string {
	if !o.Counted {
		return o.Verb
	}
	return o.Verb + " " + strconv.FormatInt(count, 10)
}

// Run runs a statement. Only a query is still running on return.
func (c *Command) Run(statement ast.Statement) (Outcome, error) {
	if describe, ok := statement.(*ast.Describe); ok {
		return c.describeColumns(describe)
	}
	if c.client.Remote != nil {
		return c.runRemotely(statement)
	}
	switch statement := statement.(type) {
	case *ast.Query:
		return c.query(statement)
	case *ast.Insert, *ast.Update, *ast.Delete:
		return c.modify(statement)
	case *ast.Copy:
		return c.copy(statement)
	case *ast.Explain:
		return c.explain(statement)
	case *ast.CreateTableAs:
		return c.createTableAs(statement)
	case *ast.CreateTable:
		return Outcome{Verb: "CREATE TABLE"}, c.createTable(statement)
	case *ast.CreateView:
		return Outcome{Verb: "CREATE VIEW"}, c.createView(statement)
	case *ast.CreateFunction:
		return Outcome{Verb: "CREATE FUNCTION"}, c.createFunction(statement)
	case *ast.DropFunction:
		return Outcome{Verb: "DROP FUNCTION"}, c.dropFunctions(statement)
	case *ast.CreateLiveView:
		return Outcome{Verb: "CREATE LIVE VIEW"}, c.createLiveView(statement)
	case *ast.Advance:
		return Outcome{Verb: "ALTER LIVE VIEW"}, c.advance(statement)
	case *ast.Restore:
		return Outcome{Verb: "ALTER " + keywords[statement.Kind]}, c.restoreState(statement)
	case *ast.Subscribe:
		return c.subscribe(statement)
	case *ast.Drop:
		return Outcome{Verb: "DROP " + keywords[statement.Kind]}, c.drop(statement)
	case *ast.Alter:
		return Outcome{Verb: "ALTER " + keywords[statement.Kind]}, c.alter(statement)
	case *ast.CreateIndex:
		return Outcome{Verb: "CREATE INDEX"}, c.createIndex(statement)
	case *ast.DropIndex:
		return Outcome{Verb: "DROP INDEX"}, c.dropIndex(statement)
	case *ast.RenameIndex:
		return Outcome{Verb: "ALTER INDEX"}, c.renameIndex(statement)
	case *ast.Comment:
		return Outcome{Verb: "COMMENT"}, c.comment(statement)
	case *ast.Lock:
		return Outcome{Verb: "LOCK TABLE"}, c.lockTables(statement)
	case *ast.Truncate:
		return Outcome{Verb: "TRUNCATE TABLE"}, c.truncate(statement)
	case *ast.Cluster:
		return Outcome{Verb: "CLUSTER"}, c.cluster(statement)
	case *ast.Analyze:
		// Storage records its statistics as it writes.
		_, err := c.TableNames(statement.Tables)
		return Outcome{Verb: "ANALYZE"}, err
	}
	return Outcome{}, sqlerr.Internal("no way to run a %T", statement)
}

// Describe tells what a statement takes and gives. Fields is nil unless it returns rows.
func (c *Command) Describe(statement ast.Statement, declared []types.Type) (*analyze.Description, error) {
	var inner ast.Statement
	var fields []types.Field
	switch statement := statement.(type) {
	case *ast.Query, *ast.Insert, *ast.Update, *ast.Delete:
		return analyze.Describe(statement, declared, c.analysis())
	case *ast.Subscribe, *ast.Advance:
		return c.describeLive(statement, declared)
	case *ast.Explain:
		inner, fields = statement.Statement, ExplainFields
	case *ast.Describe:
		inner, fields = statement.Query, describeFields
	case *ast.CreateTableAs:
		inner = statement.Query
	case *ast.Copy:
		if statement.Query != nil {
			inner = statement.Query
		} else if statement.Subscribe != nil {
			inner = statement.Subscribe
		}
	}
	if inner == nil {
		return &analyze.Description{Params: declared}, nil
	}
	description, err := c.Describe(inner, declared)
	if err != nil {
		return nil, err
	}
	return &analyze.Description{Params: description.Params, Fields: fields}, nil
}

// Constant evaluates an argument of EXECUTE.
func (c *Command) Constant(e ast.Expr, to types.Type) (vector.Value, error) {
	return analyze.Constant(e, to, c.analysis())
}

// Bind replaces the values of the parameters.
func (c *Command) Bind(params []vector.Value) { c.params = params }

// Budget returns the statement's memory budget.
func (c *Command) Budget() *memory.Budget { return c.budget }

func (c *Command) analysis() analyze.Options {
	if c.client.Remote != nil {
		return c.analysisIn(c.client.Remote.Catalog(c.Context))
	}
	return c.analysisIn(&scope{command: c})
}

func (c *Command) analysisIn(catalog analyze.Catalog) analyze.Options {
	return analyze.Options{
		Catalog: catalog, Env: c.env, Params: c.params, FrameNavigation: c.Settings.FrameNavigation,
		Routines: c.routines, RoutineNames: c.routineNames,
	}
}

func (c *Command) notice(code sqlerr.Code, format string, args ...any) {
	c.client.Notify(sqlerr.New(code, format, args...))
}

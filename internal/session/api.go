// Package session runs statements on a database: it joins the parser, the analyzer, the executor and storage,
// and keeps each client's settings, transaction and prepared statements. It is not supported API.
//
// A Database is safe for concurrent use. A Session, with its results and appenders, serves one goroutine at a time,
// but Close and Progress may be called from any.
package session

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/settings"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

var errPending = sqlerr.Unsupported("running statements")

// Database is an open database, shared by its sessions.
type Database struct{ initial settings.Values }

// Open opens or creates the database file at path, or a temporary database if path is empty.
// Its sessions start with the given settings.
func Open(path string, values settings.Values) (*Database, error) {
	return &Database{initial: values}, nil
}

// Close cancels what is running, closes every session and releases the database. A second call does nothing.
func (db *Database) Close() error { return nil }

// Options describe a session's client.
type Options struct {
	// Root confines the files that statements read and write to one folder. With NoFiles they reach none,
	// and with neither, all that the process can.
	Root    *os.Root
	NoFiles bool
	// CopyIn and CopyOut are called when a COPY FROM STDIN or TO STDOUT starts. Where nil, it is refused.
	CopyIn  func(CopyFormat) (io.Reader, error)
	CopyOut func(CopyFormat) (io.Writer, error)
	// Notice, if set, gets each notice while its statement runs. It must not call the session.
	Notice func(Notice)
	// User is what current_user gives.
	User string
}

// CopyFormat describes the data of a COPY.
type CopyFormat struct {
	Columns int
	Binary  bool
}

// Notice is a message that does not stop its statement.
type Notice struct {
	Severity string // NOTICE or WARNING
	*sqlerr.Error
}

// Session is one client's connection to a database.
type Session struct{ settings settings.Values }

// NewSession starts a session.
func (db *Database) NewSession(options Options) (*Session, error) {
	return &Session{settings: db.initial}, nil
}

// Close cancels what is running, closes open results, and rolls back. Later use gives an error.
func (s *Session) Close() error { return nil }

// Statement is a parsed statement. It belongs to no session, and may be run any number of times.
type Statement struct {
	// ParamTypes may declare the types of the first parameters. The others, and any that are Unknown, are inferred.
	ParamTypes []types.Type
}

// Parse parses any number of statements. Positions in their errors, now and when they run, refer to sql.
func (s *Session) Parse(sql string) ([]*Statement, error) { return nil, errPending }

// Description tells what a statement takes and gives.
type Description struct {
	Params      []types.Type
	Fields      []types.Field
	ReturnsRows bool
}

// Describe analyzes a statement without running it.
func (s *Session) Describe(ctx context.Context, statement *Statement) (Description, error) {
	return Description{}, errPending
}

// Execute runs a statement. A parameter of type Unknown is read like a string literal.
// A query streams, under ctx, until its result ends or is closed; any other statement is complete on return.
// Several results may be open at once; the end of a transaction block closes those that began in it.
func (s *Session) Execute(ctx context.Context, statement *Statement, params []vector.Value) (*Result, error) {
	return nil, errPending
}

// Run parses sql, runs its statements one after another, and returns the result of the last.
func (s *Session) Run(ctx context.Context, sql string, params ...vector.Value) (*Result, error) {
	return nil, errPending
}

// Result is the outcome of a statement. It must be read to its end or closed.
type Result struct {
	Fields      []types.Field
	ReturnsRows bool
	Zone        *time.Location // for printing its values
}

// Next returns the next rows, valid until the next call, or nil at the end.
func (r *Result) Next() (*vector.Batch, error) { return nil, errPending }

// Close drops the rows that were not read. A second call does nothing.
func (r *Result) Close() {}

// Drain reads the result to its end, and drops the rows.
func (r *Result) Drain() error { return errPending }

// Tag returns the command tag, such as "INSERT 0 3". For a query it counts the rows read so far.
func (r *Result) Tag() string { return "" }

// RowCount returns the number in the tag, or zero.
func (r *Result) RowCount() int64 { return 0 }

// Status tells whether a session is in a transaction block. Its values are those of the wire protocol.
type Status byte

// The statuses.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)

// Status returns the state of the session's transaction.
func (s *Session) Status() Status { return Idle }

// Settings returns the session's current settings.
func (s *Session) Settings() settings.Values { return s.settings }

// Register makes relation readable under a name in this session, like a temporary table. A nil relation removes the name.
func (s *Session) Register(name string, relation plan.Relation) error { return errPending }

// Appender loads batches into a table, as one statement. Its session runs nothing else until Commit or Abort.
type Appender struct {
	Fields []types.Field // of the columns that each batch must have
}

// Append starts a bulk load of the named columns, or of all. The table's name is written as in SQL.
// Other columns get their defaults, and constraints are enforced.
func (s *Session) Append(ctx context.Context, table string, columns []string) (*Appender, error) {
	return nil, errPending
}

// Add copies a batch into the table. Its columns are cast to Fields as INSERT would. An error aborts the load.
func (a *Appender) Add(batch *vector.Batch) error { return errPending }

// Commit ends the load. Outside a transaction block it also commits.
func (a *Appender) Commit() error { return errPending }

// Abort undoes the load, unless it has ended.
func (a *Appender) Abort() {}

// RelationInfo describes a table or a view.
type RelationInfo struct {
	Schema      string // public or pg_temp
	Name        string
	View        bool
	Definition  string // of a view
	Rows        int64
	Columns     []ColumnInfo
	Constraints []ConstraintInfo
}

// ColumnInfo describes a column.
type ColumnInfo struct {
	types.Field
	NotNull bool
	Default string // as SQL, or empty
}

// ConstraintInfo describes a key or a check.
type ConstraintInfo struct {
	Name       string
	Definition string // such as "PRIMARY KEY (id)"
}

// Relations lists the user's tables and views as the session sees them, ordered by schema and name.
func (s *Session) Relations() ([]RelationInfo, error) { return nil, errPending }

// Progress estimates how much of its input the latest statement has read, from 0 to 1. It is negative if unknown.
func (s *Session) Progress() float64 { return -1 }

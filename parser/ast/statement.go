package ast

// Statement is a whole SQL statement. A *Query is one.
type Statement interface {
	Node
	statement()
}

// Insert is INSERT INTO.
type Insert struct {
	Loc
	With       *With
	Table      *TableRef
	Columns    []Ident
	Overriding Overriding
	Source     *Query // nil for DEFAULT VALUES
	OnConflict *OnConflict
	Returning  []*SelectItem
}

// OnConflict is ON CONFLICT [(Columns) | ON CONSTRAINT Constraint] DO NOTHING, or DO UPDATE if Set has entries.
type OnConflict struct {
	Loc
	Columns    []Ident
	Constraint Ident
	Set        []*Assignment
	Where      Expr
}

// Assignment is Column = Value in SET. (a, b) = (x, y) arrives as two of them.
type Assignment struct {
	Loc
	Column Ident
	Path   []Expr // the subscripts of Column[a][b] = Value
	Value  Expr
}

// Update is UPDATE.
type Update struct {
	Loc
	With      *With
	Table     *TableRef
	Set       []*Assignment
	From      []TableExpr
	Where     Expr
	Returning []*SelectItem
}

// Delete is DELETE FROM.
type Delete struct {
	Loc
	With      *With
	Table     *TableRef
	Using     []TableExpr
	Where     Expr
	Returning []*SelectItem
}

// Truncate is TRUNCATE.
type Truncate struct {
	Loc
	Tables          []ObjectName
	RestartIdentity bool
}

// Copy is COPY of a Table, or of a Query, to or from a file.
// The options of the older syntax (CSV HEADER DELIMITER ';') arrive as those of the newer.
type Copy struct {
	Loc
	Table     *TableRef
	Columns   []Ident
	Query     *Query
	Subscribe *Subscribe // in place of Query
	From      bool
	File      *Literal // nil for STDIN or STDOUT
	Options   []*Option
	Where     Expr
}

// Prepare is PREPARE Name [(Types)] AS Statement.
type Prepare struct {
	Loc
	Name      Ident
	Types     []*TypeName
	Statement Statement
	Source    Source // of Statement
}

// Execute is EXECUTE Name [(Args)].
type Execute struct {
	Loc
	Name Ident
	Args []Expr
}

// Deallocate is DEALLOCATE Name, or DEALLOCATE ALL if Name is zero.
type Deallocate struct {
	Loc
	Name Ident
}

// Discard is DISCARD ALL, PLANS, SEQUENCES or TEMP.
type Discard struct {
	Loc
	What string // "all", "plans", "sequences" or "temp"
}

// Set is SET [LOCAL] Name TO Values. In Set, Show and Reset, TIME ZONE arrives as the name "timezone".
type Set struct {
	Loc
	Name   Ident
	Values []string // words, strings and numbers, as text; empty for DEFAULT
	Local  bool
}

// Show is SHOW Name, or SHOW ALL if Name is zero.
type Show struct {
	Loc
	Name Ident
}

// Reset is RESET Name, or RESET ALL if Name is zero.
type Reset struct {
	Loc
	Name Ident
}

// Explain is EXPLAIN. The bare words ANALYZE, VERBOSE and PATTERN arrive as options of those names, in lower case.
type Explain struct {
	Loc
	Options   []*Option
	Statement Statement
}

// AccessMode is READ ONLY or READ WRITE.
type AccessMode uint8

// The access modes of a transaction.
const (
	AccessUnspecified AccessMode = iota
	ReadWrite
	ReadOnly
)

// TransactionModes are the characteristics of a transaction.
type TransactionModes struct {
	Isolation string // such as "repeatable read"
	Access    AccessMode
}

// Begin is BEGIN, or START TRANSACTION if Start is set.
type Begin struct {
	Loc
	Start bool
	Modes TransactionModes
}

// SetTransaction is SET TRANSACTION, or SET SESSION CHARACTERISTICS AS TRANSACTION if Session is set.
type SetTransaction struct {
	Loc
	Session bool
	Modes   TransactionModes
}

// Commit is COMMIT or END.
type Commit struct{ Loc }

// Rollback is ROLLBACK or ABORT.
type Rollback struct{ Loc }

// SavepointAction tells what is done with a savepoint.
type SavepointAction uint8

// The actions on a savepoint.
const (
	DefineSavepoint SavepointAction = iota
	ReleaseSavepoint
	RollbackToSavepoint
)

// Savepoint is SAVEPOINT, RELEASE or ROLLBACK TO.
type Savepoint struct {
	Loc
	Action SavepointAction
	Name   Ident
}

// Checkpoint is CHECKPOINT.
type Checkpoint struct{ Loc }

// Vacuum is VACUUM [Tables] or VACUUM INTO 'file'. The bare words FULL, FREEZE, VERBOSE and ANALYZE arrive as options.
type Vacuum struct {
	Loc
	Options []*Option
	Tables  []ObjectName
	Into    *Literal
}

// Describe is DESCRIBE Query. A table or a file arrives as the query that reads all of it.
type Describe struct {
	Loc
	Query *Query
}

// Analyze is ANALYZE [Tables].
type Analyze struct {
	Loc
	Tables []ObjectName
}

// Cluster is CLUSTER Table BY (Keys).
type Cluster struct {
	Loc
	Table ObjectName
	Keys  []*OrderItem
}

func (*Query) statement()          {}
func (*Insert) statement()         {}
func (*Update) statement()         {}
func (*Delete) statement()         {}
func (*Truncate) statement()       {}
func (*Copy) statement()           {}
func (*Prepare) statement()        {}
func (*Execute) statement()        {}
func (*Deallocate) statement()     {}
func (*Discard) statement()        {}
func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Reset) statement()          {}
func (*Describe) statement()       {}
func (*Explain) statement()        {}
func (*Begin) statement()          {}
func (*SetTransaction) statement() {}
func (*Commit) statement()         {}
func (*Rollback) statement()       {}
func (*Savepoint) statement()      {}
func (*Checkpoint) statement()     {}
func (*Vacuum) statement()         {}
func (*Analyze) statement()        {}
func (*Cluster) statement()        {}

// Package catalog holds the definitions of tables, views and functions as plain data. It is not supported API.
//
// A definition that storage has taken or handed out never changes: edit a Clone.
package catalog

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// MaxColumns is the most columns in a table, as in PostgreSQL.
const MaxColumns = 1600

// TableID identifies a table within its database, through renames.
type TableID uint64

// ColumnID identifies a column within its table, through renames. A dropped column's ID is not used again.
type ColumnID uint32

// Table is the definition of a table.
type Table struct {
	ID        TableID // set by storage
	Name      string
	Temporary bool
	Columns   []Column
	Checks    []Check
	Keys      []Key
	Indexes   []Index
	Comment   string
	// Hidden marks a table of a live view. SQL cannot name it. State is what the view keeps beside its rows.
	Hidden bool
	State  string
	// Followed tells how far COPY with FOLLOW has loaded each file.
	Followed []FollowedFile
}

// FollowedFile is a place in a file, which is known by a checksum of some of the bytes before it.
type FollowedFile struct {
	Name          string
	Offset, Lines int64
	Mark          uint64
}

// Column is a column of a table.
type Column struct {
	ID      ColumnID // set by storage; zero marks a column that is being added
	Name    string
	Type    types.Type
	NotNull bool
	Default string   // an SQL expression, or empty
	Calls   []string // the signatures of the functions that Default calls
	Format1 bool     // Default was stored in file format 1, and keeps the meaning that it had then
	Serial  bool     // the default is the next number of the column's counter
	// Backfill is the value in rows that are older than the column. Nil means NULL.
	Backfill *vector.Value
	Comment  string

	Identity Identity // if set, so is Serial
	// Start and Step are the first number of the counter, and what it adds. Start counts only if Step is not zero.
	Start, Step int64
}

// Counter returns the first number of a serial column, and what is added for each next one.
func (c Column) Counter() (start, step int64) {
	if c.Step == 0 {
		return 1, 1
	}
	return c.Start, c.Step
}

// Identity tells whether a column is GENERATED AS IDENTITY, and how.
type Identity uint8

// The kinds of identity. Database files store these values.
const (
	NoIdentity Identity = iota
	AlwaysIdentity
	DefaultIdentity
)

// Check is a CHECK constraint.
type Check struct {
	Name    string
	SQL     string
	Columns []int    // the places of the columns that it reads
	Calls   []string // the signatures of the functions that it calls
	Format1 bool     // SQL was stored in file format 1, and keeps the meaning that it had then
	Comment string
}

// Key is a PRIMARY KEY or UNIQUE constraint, or a unique index. Rows with a NULL in it never conflict.
type Key struct {
	Name      string
	Primary   bool
	Columns   []int // places in Table.Columns
	IndexOnly bool  // made by CREATE UNIQUE INDEX, and so not listed as a constraint
	Comment   string
}

// Index is an index that is not unique.
type Index struct {
	Name    string
	Columns []int // places in Table.Columns
	Comment string
}

// View is the definition of a view.
type View struct {
	Name           string
	Temporary      bool
	SQL            string // the query
	Format1        bool   // SQL was stored in file format 1, and keeps the meaning that it had then
	Columns        []types.Field
	Uses           []Dependency
	Calls          []string // the signatures of the functions that it calls
	Comment        string
	ColumnComments []string  // by place; may be shorter than Columns
	Live           *LiveView // nil for an ordinary view
}

// Dependency is a table or view that a view's query names.
type Dependency struct {
	Name      string
	Temporary bool
	Original  string       // its name in the view's SQL, which a rename does not touch
	Columns   []UsedColumn // all that it had when the view was made
}

// UsedColumn is a column of a Dependency.
type UsedColumn struct {
	Name     string
	Original string // its name when the view was made
	Read     bool
}

// Fields returns the names and types of the columns.
func (t *Table) Fields() []types.Field {
	fields := make([]types.Field, len(t.Columns))
	for i, column := range t.Columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}

// Types returns the types of the columns.
func (t *Table) Types() []types.Type {
	columns := make([]types.Type, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = column.Type
	}
	return columns
}

// ColumnIndex returns the place of the column with exactly that name, or -1.
func (t *Table) ColumnIndex(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// Clone returns a copy whose name, columns and lists of constraints may be edited.
func (t *Table) Clone() *Table {
	clone := *t
	clone.Columns, clone.Checks, clone.Keys = slices.Clone(t.Columns), slices.Clone(t.Checks), slices.Clone(t.Keys)
	clone.Indexes, clone.Followed = slices.Clone(t.Indexes), slices.Clone(t.Followed)
	return &clone
}

// WithoutColumn returns a copy that lacks a column, and the constraints and indexes that involve it.
func (t *Table) WithoutColumn(place int) *Table {
	clone := t.Clone()
	clone.Columns = slices.Delete(clone.Columns, place, place+1)
	clone.Checks, clone.Keys, clone.Indexes = nil, nil, nil
	for _, check := range t.Checks {
		if !slices.Contains(check.Columns, place) {
			check.Columns = closeGap(check.Columns, place)
			clone.Checks = append(clone.Checks, check)
		}
	}
	for _, key := range t.Keys {
		if !slices.Contains(key.Columns, place) {
			key.Columns = closeGap(key.Columns, place)
			clone.Keys = append(clone.Keys, key)
		}
	}
	for _, index := range t.Indexes {
		if !slices.Contains(index.Columns, place) {
			index.Columns = closeGap(index.Columns, place)
			clone.Indexes = append(clone.Indexes, index)
		}
	}
	return clone
}

func closeGap(places []int, gap int) []int {
	places = slices.Clone(places)
	for i, place := range places {
		if place > gap {
			places[i]--
		}
	}
	return places
}

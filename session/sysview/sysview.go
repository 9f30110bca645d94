// Package sysview shows a database's state to SQL: pg_catalog, information_schema, the buffer pool's views,
// and the functions that need a session. It is not supported API.
package sysview

import (
	"context"
	"sync"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session/rowset"
	"github.com/minidb/minidb/session/settings"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/buffer"
)

// The names of the one database, and of its fixed schemas.
const (
	DatabaseName      = "minidb"
	PublicSchema      = "public"
	TempSchema        = "pg_temp"
	catalogSchema     = "pg_catalog"
	informationSchema = "information_schema"
)

// Source is the state that one statement sees.
type Source struct {
	Context  context.Context
	Tx       *storage.Tx
	Pool     *buffer.Pool
	Settings *settings.Values
	Initial  *settings.Values // what RESET restores
	User     string
	Database string // the name by which the client knows it
	ID       int32
	// Prepared lists the session's prepared statements.
	Prepared func() []PreparedStatement
	Cursors  []Cursor
	// Sessions lists those of the database. Signal cancels the statement of one, or ends it, and reports whether it exists.
	Sessions func() []Activity
	Signal   func(id int32, terminate bool) (bool, error)

	mu      sync.Mutex
	changes []Change
	listed  []RelationInfo
	objects *directory
}

// relations is Relations, found once for the statement.
func (s *Source) relations() (list []RelationInfo, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listed == nil {
		s.listed, err = Relations(s.Tx)
	}
	return s.listed, err
}

// PreparedStatement is a row of pg_prepared_statements.
type PreparedStatement struct {
	Name, SQL string
	Params    []types.Type
	FromSQL   bool
}

// SchemaOf returns the schema of a stored table or view.
func SchemaOf(temporary bool) string {
	if temporary {
		return TempSchema
	}
	return PublicSchema
}

// IsSystemSchema reports whether a schema holds the built-in views.
func IsSystemSchema(schema string) bool {
	return schema == catalogSchema || schema == informationSchema
}

type (
	row    = []vector.Value
	fields = []types.Field
)

// emitter takes a row of a built-in relation.
type emitter func(values ...vector.Value)

// definition is a built-in relation of pg_catalog.
type definition struct {
	name   string
	fields fields
	rows   func(*Source, emitter) error
}

// Relation is a built-in relation. Its rows are gathered when it is first opened, so planning alone does nothing.
type Relation struct {
	definition *definition
	rows       func() (*rowset.Set, error)
}

func (s *Source) relation(d *definition) *Relation {
	return &Relation{definition: d, rows: sync.OnceValues(func() (*rowset.Set, error) {
		rows := rowset.NewBuilder(d.name, d.fields)
		if err := d.rows(s, rows.Add); err != nil {
			return nil, err
		}
		return rows.Finish()
	})}
}

// Name implements rowsource.Relation.
func (r *Relation) Name() string { return r.definition.name }

// Fields implements rowsource.Relation.
func (r *Relation) Fields() []types.Field { return r.definition.fields }

// EstimateRows implements rowsource.Relation, with a guess.
func (r *Relation) EstimateRows() int64 { return 100 }

// Open implements rowsource.Relation.
func (r *Relation) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	rows, err := r.rows()
	if err != nil {
		return nil, err
	}
	return rows.Open(ctx, request)
}

// columns returns fields of one type.
func columns(t types.Type, names ...string) fields {
	list := make(fields, len(names))
	for i, name := range names {
		list[i] = types.Field{Name: name, Type: t}
	}
	return list
}

var (
	text    = vector.TextValue
	boolean = vector.BoolValue
	null    = vector.Value{Null: true}
)

func number[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint32 | ~uint64](n T) vector.Value {
	return vector.IntValue(int64(n))
}

// when returns a value if it applies, and otherwise NULL.
func when(applies bool, value vector.Value) vector.Value {
	if applies {
		return value
	}
	return null
}

func unlessEmpty(s string) vector.Value { return when(s != "", text(s)) }

func texts(list []string) vector.Value {
	array := vector.Value{Type: types.Text.ArrayOf()}
	for _, element := range list {
		array.Elems = append(array.Elems, text(element))
	}
	return array
}

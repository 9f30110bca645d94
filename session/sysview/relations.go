package sysview

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage"
	"github.com/minidb/minidb/storage/catalog"
)

// RelationInfo describes a table or a view.
type RelationInfo struct {
	Schema      string // public or pg_temp
	Name        string
	View        bool
	Live        *catalog.LiveView // of a live view
	Definition  string            // of a view
	Rows        int64             // negative if unknown
	Comment     string
	Columns     []ColumnInfo
	Constraints []ConstraintInfo
	Indexes     []IndexInfo // with those of the keys
	oid         int64
	table       *storage.Relation
	hidden      bool // by a temporary one of its name
}

// ColumnInfo describes a column.
type ColumnInfo struct {
	types.Field
	NotNull bool
	Default string // as SQL, or empty
	Comment string
	counter *counter // of a serial or identity column
}

// counter is what PostgreSQL would keep in a sequence.
type counter struct {
	name        string
	oid         int64
	always      bool
	start, step int64
}

// ConstraintInfo describes a key or a check.
type ConstraintInfo struct {
	Name       string
	Definition string // such as "PRIMARY KEY (id)"
	oid        int64
	kind       string
	columns    []int
	comment    string
}

// IndexInfo describes an index. That of a key has the name and the OID of its constraint.
type IndexInfo struct {
	Name          string
	Columns       string // such as "(id, at)"
	Unique, OfKey bool
	oid           int64
	primary       bool
	places        []int
	comment       string
}

// The kinds of constraint, as pg_constraint has them.
const (
	primaryKind = "p"
	uniqueKind  = "u"
	checkKind   = "c"
)

// firstUserOID is where PostgreSQL's own objects end, which clients test for.
const firstUserOID = 16384

// tableOID is even.
func tableOID(id catalog.TableID) int64 { return firstUserOID + 2*int64(id) }

// namedOID is odd. It is for the objects that have no ID.
func namedOID(names ...string) int64 {
	return int64(crc32.ChecksumIEEE([]byte(strings.Join(names, "\x00"))) | firstUserOID | 1)
}

// Relations lists the stored tables and views, ordered by schema and name.
func Relations(tx *storage.Tx) ([]RelationInfo, error) {
	var list []RelationInfo
	for _, table := range tx.Tables() {
		relation, err := tx.Relation(table)
		if err != nil {
			return nil, err
		}
		list = append(list, describeTable(table, relation))
	}
	for _, view := range tx.Views() {
		list = append(list, describeView(view))
	}
	for i, r := range list {
		table, view := tx.Lookup(r.Name, true)
		list[i].hidden = r.Schema != TempSchema && (table != nil || view != nil)
	}
	slices.SortFunc(list, func(a, b RelationInfo) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return list, nil
}

func describeView(view *catalog.View) RelationInfo {
	info := RelationInfo{Schema: SchemaOf(view.Temporary), Name: view.Name, View: true, Definition: view.SQL, Comment: view.Comment}
	info.Live = view.Live
	info.oid = namedOID(info.Schema, view.Name)
	for place, field := range view.Columns {
		column := ColumnInfo{Field: field}
		if place < len(view.ColumnComments) {
			column.Comment = view.ColumnComments[place]
		}
		info.Columns = append(info.Columns, column)
	}
	return info
}

func describeTable(table *catalog.Table, rows *storage.Relation) RelationInfo {
	info := RelationInfo{
		Schema: SchemaOf(table.Temporary), Name: table.Name, Rows: rows.EstimateRows(), Comment: table.Comment,
		oid: tableOID(table.ID), table: rows,
	}
	for _, column := range table.Columns {
		info.Columns = append(info.Columns, info.describeColumn(column))
	}
	for _, key := range table.Keys {
		info.addKey(key)
	}
	for _, check := range table.Checks {
		info.Constraints = append(info.Constraints,
			ConstraintInfo{check.Name, "CHECK (" + check.SQL + ")", info.oidOf(check.Name), checkKind, check.Columns, check.Comment})
	}
	for _, index := range table.Indexes {
		info.Indexes = append(info.Indexes, info.newIndex(index.Name, index.Columns, index.Comment))
	}
	return info
}

// size returns the bytes of a table, or zero for a view.
func (r *RelationInfo) size() int64 {
	if r.table == nil {
		return 0
	}
	return r.table.Size()
}

// oidOf returns the OID of a part of the relation.
func (r *RelationInfo) oidOf(names ...string) int64 {
	return namedOID(append([]string{r.Schema, r.Name}, names...)...)
}

// describeColumn shows a serial column as an identity, since there is no sequence for a default to call.
func (r *RelationInfo) describeColumn(column catalog.Column) ColumnInfo {
	info := ColumnInfo{
		Field: types.Field{Name: column.Name, Type: column.Type}, NotNull: column.NotNull, Default: column.Default, Comment: column.Comment,
	}
	if !column.Serial {
		return info
	}
	info.counter = &counter{name: r.Name + "_" + column.Name + "_seq", oid: r.oidOf(column.Name, "seq"), start: 1, step: 1}
	if column.Step != 0 {
		info.counter.start, info.counter.step = column.Start, column.Step
	}
	info.Default = "generated by default as identity"
	if column.Identity == catalog.AlwaysIdentity {
		info.counter.always, info.Default = true, "generated always as identity"
	}
	return info
}

func (r *RelationInfo) addKey(key catalog.Key) {
	index := r.newIndex(key.Name, key.Columns, key.Comment)
	index.Unique, index.primary, index.OfKey = true, key.Primary, !key.IndexOnly
	r.Indexes = append(r.Indexes, index)
	if key.IndexOnly {
		return
	}
	kind, words := uniqueKind, "UNIQUE "
	if key.Primary {
		kind, words = primaryKind, "PRIMARY KEY "
	}
	r.Constraints = append(r.Constraints, ConstraintInfo{key.Name, words + index.Columns, index.oid, kind, key.Columns, key.Comment})
}

func (r *RelationInfo) newIndex(name string, places []int, comment string) IndexInfo {
	names := make([]string, len(places))
	for i, place := range places {
		names[i] = sqltext.QuoteIdent(r.Columns[place].Name)
	}
	return IndexInfo{Name: name, Columns: "(" + strings.Join(names, ", ") + ")", oid: r.oidOf(name), places: places, comment: comment}
}

package sysview

import (
	"strconv"
	"sync"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/parser"
	"github.com/minidb/minidb/parser/ast"
)

// object is what an OID stands for: a relation, or a part of one. The zero object is nothing.
type object struct {
	oid           int64
	name, comment string
	relation      *RelationInfo
	constraint    *ConstraintInfo
	index         *IndexInfo
}

func (o object) isRelation() bool { return o.relation != nil && o.oid == o.relation.oid }

// directory finds the objects of one snapshot.
type directory struct {
	byOID  map[int64]object
	byName map[[2]string]int64 // by the schema, or "" for those that are visible without one, and the name
}

// The OIDs that PostgreSQL gives to the catalogs that pg_description refers to.
const (
	classOID      = 1259
	procOID       = 1255
	constraintOID = 2606
)

var fixedOIDs = map[string]int64{"pg_class": classOID, "pg_proc": procOID, "pg_constraint": constraintOID}

// builtinRelations have names and OIDs, but are not listed in pg_class.
var builtinRelations = sync.OnceValue(func() (list []RelationInfo) {
	for _, b := range builtins() {
		oid, isFixed := fixedOIDs[b.name]
		if !isFixed {
			oid = namedOID(b.schema, b.name)
		}
		list = append(list, RelationInfo{Schema: b.schema, Name: b.name, View: true, oid: oid, hidden: b.schema != catalogSchema})
	}
	return list
})

// directory is made once for the statement.
func (s *Source) directory() (*directory, error) {
	relations, err := s.relations()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects != nil {
		return s.objects, nil
	}
	s.objects = &directory{byOID: map[int64]object{}, byName: map[[2]string]int64{}}
	for _, list := range [][]RelationInfo{builtinRelations(), relations} {
		for i := range list {
			s.objects.addRelation(&list[i])
		}
	}
	return s.objects, nil
}

// addRelation adds the parts first, so that a relation wins a name that one of them shares.
func (d *directory) addRelation(r *RelationInfo) {
	for _, column := range r.Columns {
		if c := column.counter; c != nil {
			d.add(object{oid: c.oid, name: c.name, relation: r})
		}
	}
	for i, index := range r.Indexes {
		d.add(object{oid: index.oid, name: index.Name, comment: index.comment, relation: r, index: &r.Indexes[i]})
	}
	for i, c := range r.Constraints {
		d.byOID[c.oid] = object{c.oid, c.Name, c.comment, r, &r.Constraints[i], d.byOID[c.oid].index}
	}
	d.add(object{oid: r.oid, name: r.Name, comment: r.Comment, relation: r})
}

func (d *directory) add(o object) {
	d.byOID[o.oid] = o
	schemas := []string{o.relation.Schema}
	if !o.relation.hidden {
		schemas = append(schemas, "")
	}
	for _, schema := range schemas {
		key := [2]string{schema, o.name}
		if o.isRelation() || d.byName[key] == 0 {
			d.byName[key] = o.oid
		}
	}
}

// object finds what a bigint is the OID of, or what a text names. It is zero for an OID that stands for nothing.
func (s *Source) object(arg vector.Value) (object, error) {
	d, err := s.directory()
	if err != nil {
		return object{}, err
	}
	if !arg.Type.HoldsBytes() {
		return d.byOID[arg.Lane], nil
	}
	if oid, err := strconv.ParseInt(arg.Text, 10, 64); err == nil {
		return d.byOID[oid], nil
	}
	name, err := ParseName(arg.Text)
	if err != nil {
		return object{}, err
	}
	oid, exists := d.byName[[2]string{name.Schema.Name, name.Name.Name}]
	if !exists {
		return object{}, sqlerr.New(sqlerr.UndefinedTable, "relation %q does not exist", arg.Text)
	}
	return d.byOID[oid], nil
}

// ParseName reads the name of a table, written as in SQL.
func ParseName(written string) (ast.ObjectName, error) {
	tree, _ := parser.ParseExpr(written)
	ref, ok := tree.(*ast.ColumnRef)
	if !ok || len(ref.Qualifier) > 1 {
		return ast.ObjectName{}, sqlerr.New(sqlerr.InvalidName, "invalid name syntax: %q", written)
	}
	name := ast.ObjectName{Name: ref.Name}
	if len(ref.Qualifier) == 1 {
		name.Schema = ref.Qualifier[0]
	}
	name.Name.At, name.Schema.At = 0, 0
	return name, nil
}

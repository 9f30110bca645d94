package command

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage/catalog"
)

// An index is part of its table's definition: a key if it is unique, and otherwise a catalog.Index.
// As in PostgreSQL, a key that is a constraint has an index of its name, and a new index may take no relation's name.

// indexRef points into a copy of a table's definition, which may be edited through it and then stored.
type indexRef struct {
	table         *catalog.Table
	name, comment *string
	constraint    bool
}

// lookupIndex returns the temporary or the permanent index of a name, or nil.
func (c *Command) lookupIndex(name string, temporary bool) *indexRef {
	for _, def := range c.Tx.Tables() {
		if def.Temporary != temporary {
			continue
		}
		if i := slices.IndexFunc(def.Keys, func(key catalog.Key) bool { return key.Name == name }); i >= 0 {
			def = def.Clone()
			key := &def.Keys[i]
			return &indexRef{table: def, name: &key.Name, comment: &key.Comment, constraint: !key.IndexOnly}
		}
		if i := slices.IndexFunc(def.Indexes, func(index catalog.Index) bool { return index.Name == name }); i >= 0 {
			def = def.Clone()
			return &indexRef{table: def, name: &def.Indexes[i].Name, comment: &def.Indexes[i].Comment}
		}
	}
	return nil
}

// claimIndex is claim for an index. If there is none and that is no error, it returns nil.
func (c *Command) claimIndex(name ast.ObjectName, ifExists bool, verb string) (*indexRef, error) {
	if err := c.checkDatabase(name); err != nil {
		return nil, err
	}
	schema, own := name.Schema.Name, name.Name.Name
	var index *indexRef
	if schema == "" || schema == sysview.TempSchema {
		index = c.lookupIndex(own, true)
	}
	if index == nil && (schema == "" || schema == sysview.PublicSchema) {
		if err := c.becomeWriter(verb); err != nil {
			return nil, err
		}
		index = c.lookupIndex(own, false)
	}
	switch {
	case index != nil:
		return index, nil
	case c.find(schema, own).exists():
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%q is not an index", own).At(name.Pos())
	case !ifExists:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "index %q does not exist", own).At(name.Pos())
	}
	c.notice(sqlerr.SuccessfulCompletion, "index %q does not exist, skipping", own)
	return nil, nil
}

// namesIndex reports whether CREATE INDEX has taken a name.
func (c *Command) namesIndex(name string, temporary bool) bool {
	index := c.lookupIndex(name, temporary)
	return index != nil && !index.constraint
}

// indexNameTaken reports whether a table cannot have a new index of that name.
func (c *Command) indexNameTaken(def *catalog.Table, name string) bool {
	return c.lookup(name, def.Temporary).exists() || c.lookupIndex(name, def.Temporary) != nil || slices.Contains(constraintNames(def), name)
}

func (c *Command) createIndex(create *ast.CreateIndex) error {
	old, err := c.claimTable(create.Table, "CREATE INDEX")
	if err != nil {
		return err
	}
	var columns []int
	for _, column := range create.Columns {
		place, err := findColumn(old, column)
		if err != nil {
			return err
		}
		if !slices.Contains(columns, place) {
			columns = append(columns, place)
		}
	}
	name := create.Name.Name
	switch {
	case create.Name.IsZero():
		name = freeName(old, columns, "idx", func(name string) bool { return c.indexNameTaken(old, name) })
	case c.indexNameTaken(old, name):
		return c.nameTaken(ast.ObjectName{Loc: create.Name.Loc, Name: create.Name}, create.IfNotExists)
	}
	def := old.Clone()
	if create.Unique {
		def.Keys = append(def.Keys, catalog.Key{Name: name, Columns: columns, IndexOnly: true})
	} else {
		def.Indexes = append(def.Indexes, catalog.Index{Name: name, Columns: columns})
	}
	return c.store(def)
}

func (c *Command) dropIndex(drop *ast.DropIndex) error {
	for _, name := range drop.Names {
		index, err := c.claimIndex(name, drop.IfExists, "DROP INDEX")
		if err != nil {
			return err
		}
		if index == nil {
			continue
		}
		def, doomed := index.table, *index.name
		if index.constraint {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop index %s because constraint %[1]s on table %s requires it",
				doomed, def.Name).WithHint("You can drop constraint %s on table %s instead.", doomed, def.Name)
		}
		def.Keys = slices.DeleteFunc(def.Keys, func(key catalog.Key) bool { return key.Name == doomed })
		def.Indexes = slices.DeleteFunc(def.Indexes, func(index catalog.Index) bool { return index.Name == doomed })
		if err := c.store(def); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) renameIndex(rename *ast.RenameIndex) error {
	index, err := c.claimIndex(rename.Name, rename.IfExists, "ALTER INDEX")
	if index == nil {
		return err
	}
	if c.indexNameTaken(index.table, rename.NewName.Name) {
		return duplicate(rename.NewName)
	}
	*index.name = rename.NewName.Name
	return c.store(index.table)
}

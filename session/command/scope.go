package command

import (
	"maps"
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage/catalog"
)

// scope is the analyze.Catalog of a statement's own text.
type scope struct {
	command *Command
	// seen lists the stored objects that were looked up, for CREATE VIEW.
	seen          []sighting
	sawUnstorable bool
	format1       bool // the text is that of a view of file format 1
}

type sighting struct {
	object
	relation rowsource.Relation // nil for a view
}

func (s *scope) Table(schema, name string) (*analyze.Table, error) {
	c := s.command
	if relation := c.registered(schema, name); relation != nil {
		s.sawUnstorable = true
		return &analyze.Table{Schema: sysview.TempSchema, Name: name, Relation: relation}, nil
	}
	found := c.find(schema, name)
	if !found.exists() {
		return c.builtin(schema, name)
	}
	table, err := c.open(found)
	if err == nil {
		s.seen = append(s.seen, sighting{found, table.Relation})
	}
	return table, err
}

func (s *scope) TableNames(schema string) []string {
	c := s.command
	names := sysview.Names(schema)
	if !sysview.IsSystemSchema(schema) {
		names = append(slices.Sorted(maps.Keys(c.client.Registered)), names...)
		for _, table := range c.Tx.Tables() {
			names = append(names, table.Name)
		}
		for _, view := range c.Tx.Views() {
			names = append(names, view.Name)
		}
	}
	return names
}

func (s *scope) Function(name string, args []types.Type) (*function.Scalar, error) {
	return s.command.views.Function(name, args)
}

func (c *Command) registered(schema, name string) rowsource.Relation {
	if schema != "" && schema != sysview.TempSchema {
		return nil
	}
	return c.client.Registered[name]
}

// open presents a stored object to the analyzer.
func (c *Command) open(found object) (*analyze.Table, error) {
	// Views of views can make analysis long.
	if err := c.Context.Err(); err != nil {
		return nil, err
	}
	if found.isLive() {
		return c.openLiveView(found.view)
	}
	table := &analyze.Table{Schema: sysview.SchemaOf(found.temporary()), Name: found.name()}
	if view := found.view; view != nil {
		names := &viewScope{scope{command: c, format1: view.Format1}, view}
		table.View = &analyze.View{SQL: view.SQL, Format1: view.Format1, Calls: view.Calls, Columns: types.Names(view.Columns), Catalog: names}
		return table, nil
	}
	def := found.table
	relation, err := c.Tx.Relation(def)
	if err != nil {
		return nil, err
	}
	c.noteInput(relation)
	table.Relation, table.Writable = relation, true
	table.Defaults = make([]analyze.Default, len(def.Columns))
	for i, column := range def.Columns {
		table.Defaults[i] = analyze.Default{
			SQL: column.Default, Calls: column.Calls, Format1: column.Format1,
			Identity: column.Identity != catalog.NoIdentity, Always: column.Identity == catalog.AlwaysIdentity,
		}
		if column.Serial {
			table.Defaults[i].Generator = c.serialGenerator(def, i)
		}
	}
	for _, check := range def.Checks {
		table.Checks = append(table.Checks, analyze.Check{Name: check.Name, SQL: check.SQL, Calls: check.Calls, Format1: check.Format1})
	}
	for _, key := range def.Keys {
		table.Keys = append(table.Keys, analyze.Key{Name: key.Name, Primary: key.Primary, Fields: key.Columns})
	}
	return table, nil
}

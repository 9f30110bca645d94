package command

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/session/live"
	"github.com/minidb/minidb/session/sysview"
	"github.com/minidb/minidb/storage/catalog"
)

var (
	keywords = map[ast.ObjectKind]string{ast.TableObject: "TABLE", ast.ViewObject: "VIEW", ast.LiveViewObject: "LIVE VIEW"}
	nouns    = map[ast.ObjectKind]string{ast.TableObject: "table", ast.ViewObject: "view", ast.LiveViewObject: "live view"}
)

// object is a stored table or view. The zero object is neither.
type object struct {
	table *catalog.Table
	view  *catalog.View
}

func (o object) exists() bool { return o.table != nil || o.view != nil }

func (o object) isLive() bool { return o.view != nil && o.view.Live != nil }

func (o object) kind() ast.ObjectKind {
	switch {
	case o.isLive():
		return ast.LiveViewObject
	case o.view != nil:
		return ast.ViewObject
	}
	return ast.TableObject
}

func (o object) name() string {
	if o.view != nil {
		return o.view.Name
	}
	return o.table.Name
}

func (o object) temporary() bool {
	return o.view != nil && o.view.Temporary || o.table != nil && o.table.Temporary
}

// String gives the form that errors use, such as "table t".
func (o object) String() string { return nouns[o.kind()] + " " + o.name() }

func (c *Command) lookup(name string, temporary bool) object {
	table, view := c.Tx.Lookup(name, temporary)
	return object{table, view}
}

// find looks among the stored objects. A name that something registered or built in hides is not found.
func (c *Command) find(schema, name string) object {
	switch {
	case c.registered(schema, name) != nil:
		return object{}
	case schema == sysview.TempSchema || schema == sysview.PublicSchema:
		return c.lookup(name, schema == sysview.TempSchema)
	case schema != "":
		return object{}
	}
	if temporary := c.lookup(name, true); temporary.exists() || sysview.Exists("", name) {
		return temporary
	}
	return c.lookup(name, false)
}

// claim finds an object in order to change it, making the transaction the writer unless the object is temporary.
func (c *Command) claim(name ast.ObjectName, verb string) (object, error) {
	if err := c.checkDatabase(name); err != nil {
		return object{}, err
	}
	schema, own := name.Schema.Name, name.Name.Name
	found := c.find(schema, own)
	if found.temporary() {
		return found, nil
	}
	if c.registered(schema, own) != nil || !found.exists() && sysview.Exists(schema, own) {
		return object{}, sqlerr.New(sqlerr.WrongObjectType, "cannot change relation %q", own).At(name.Pos()).
			WithDetail("It is not a stored table.")
	}
	if schema == sysview.TempSchema {
		return object{}, nil
	}
	if err := c.becomeWriter(verb); err != nil {
		return object{}, err
	}
	return c.find(schema, own), nil
}

// claimTable is claim for a table that must exist.
func (c *Command) claimTable(name ast.ObjectName, verb string) (*catalog.Table, error) {
	found, err := c.claim(name, verb)
	if err != nil {
		return nil, err
	}
	return found.table, c.expect(found, ast.TableObject, name)
}

func (c *Command) expect(found object, kind ast.ObjectKind, name ast.ObjectName) error {
	switch {
	case !found.exists():
		return c.undefined("relation", name)
	case found.kind() != kind:
		return sqlerr.New(sqlerr.WrongObjectType, "%q is not a %s", found.name(), nouns[kind]).At(name.Pos())
	}
	return nil
}

func (c *Command) undefined(noun string, name ast.ObjectName) error {
	written := name.Name.Name
	if !name.Schema.IsZero() {
		written = name.Schema.Name + "." + written
	}
	return sqlerr.New(sqlerr.UndefinedTable, "%s %q does not exist", noun, written).At(name.Pos()).
		Suggest(name.Name.Name, (&scope{command: c}).TableNames(name.Schema.Name))
}

func (c *Command) becomeWriter(verb string) error {
	if c.Settings.TransactionReadOnly && !c.Settings.ReadOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", verb)
	}
	// The session sees to it that what these read is not shown before it is durable.
	if verb == "INSERT" || verb == "UPDATE" || verb == "DELETE" {
		return c.Tx.LockAhead(c.Context, c.Settings.LockTimeout)
	}
	return c.Tx.Lock(c.Context, c.Settings.LockTimeout)
}

// claimName readies the transaction to create an object. It returns whether that is temporary, and what has its name now.
func (c *Command) claimName(name ast.ObjectName, temporary bool, verb string) (bool, object, error) {
	if err := c.checkDatabase(name); err != nil {
		return false, object{}, err
	}
	var err error
	switch schema := name.Schema.Name; {
	case schema == sysview.TempSchema || schema == "" && temporary:
		temporary = true
		if c.client.Registered[name.Name.Name] != nil {
			err = duplicate(name.Name)
		}
	case sysview.IsSystemSchema(schema):
		err = sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied for schema %s", schema).At(name.Pos())
	case schema != "" && schema != sysview.PublicSchema:
		err = sqlerr.New(sqlerr.InvalidSchemaName, "schema %q does not exist", schema).At(name.Pos())
	case temporary:
		err = sqlerr.New(sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(name.Pos())
	default:
		err = c.becomeWriter(verb)
	}
	old := c.lookup(name.Name.Name, temporary)
	if err == nil && !old.exists() && c.namesIndex(name.Name.Name, temporary) {
		err = duplicate(name.Name)
	}
	return temporary, old, err
}

// nameTaken deals with a CREATE whose name is in use.
func (c *Command) nameTaken(name ast.ObjectName, ifNotExists bool) error {
	if !ifNotExists {
		return duplicate(name.Name)
	}
	c.notice(sqlerr.DuplicateTable, "relation %q already exists, skipping", name.Name.Name)
	return nil
}

func duplicate(name ast.Ident) error {
	return sqlerr.New(sqlerr.DuplicateTable, "relation %q already exists", name.Name).At(name.Pos())
}

func (c *Command) checkDatabase(name ast.ObjectName) error {
	if !name.Catalog.IsZero() && name.Catalog.Name != sysview.DatabaseName && name.Catalog.Name != c.views.Database {
		return sqlerr.Unsupported("a reference to another database").At(name.Pos())
	}
	return nil
}

// TableNames checks that each name is a table's, and returns them without their schemas.
func (c *Command) TableNames(names []ast.ObjectName) ([]string, error) {
	var tables []string
	for _, name := range names {
		found := c.find(name.Schema.Name, name.Name.Name)
		if found.isLive() {
			hidden, err := live.TablesOf(c.Tx, found.view)
			if err != nil {
				return nil, err
			}
			tables = append(tables, hidden.Matches.Name, hidden.Late.Name)
			continue
		}
		if err := c.expect(found, ast.TableObject, name); err != nil {
			return nil, err
		}
		tables = append(tables, found.name())
	}
	return tables, nil
}

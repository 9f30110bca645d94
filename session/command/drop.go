package command

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

func (c *Command) drop(drop *ast.Drop) error {
	var doomed []object
	for _, name := range drop.Names {
		found, err := c.claim(name, "DROP "+keywords[drop.Kind])
		switch {
		case err != nil:
			return err
		case !found.exists() && drop.IfExists:
			c.notice(sqlerr.SuccessfulCompletion, "%s %q does not exist, skipping", nouns[drop.Kind], name.Name.Name)
		case !found.exists():
			return c.undefined(nouns[drop.Kind], name)
		case found.kind() != drop.Kind:
			return sqlerr.From(c.expect(found, drop.Kind, name)).
				WithHint("Use DROP %s to remove a %s.", keywords[found.kind()], nouns[found.kind()])
		default:
			doomed = append(doomed, found)
		}
	}
	for _, target := range doomed {
		// It may have been listed twice, or have gone with an earlier one.
		target = c.lookup(target.name(), target.temporary())
		if !target.exists() {
			continue
		}
		if err := c.dropDependents(target, "", drop.Cascade, doomed); err != nil {
			return err
		}
		if err := c.remove(target); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) remove(target object) error {
	if target.isLive() {
		return c.live.Drop(c.LiveHost(), target.view)
	}
	if target.view != nil {
		return c.Tx.DropView(target.view)
	}
	return c.Tx.DropTable(target.table)
}

// dropDependents drops the views that need an object or one column of it. That takes CASCADE, unless they are listed too.
func (c *Command) dropDependents(target object, column string, cascade bool, listed []object) error {
	var lost losses
	for _, d := range c.dependents(target, column) {
		if !slices.Contains(listed, d.view) {
			lost.add(d.view.String(), d.on)
		}
		if err := c.remove(d.view); err != nil {
			return err
		}
	}
	return c.reportLosses(lost, describeTarget(target, column), cascade)
}

// losses lists what has gone with an object.
type losses []loss

type loss struct{ what, dependedOn string }

func (l *losses) add(what, dependedOn string) { *l = append(*l, loss{what, dependedOn}) }

// reportLosses tells of them if the statement said CASCADE, and otherwise fails it.
func (c *Command) reportLosses(lost losses, dropped string, cascade bool) error {
	var needs, casualties []string
	for _, loss := range lost {
		needs = append(needs, loss.what+" depends on "+loss.dependedOn)
		casualties = append(casualties, "drop cascades to "+loss.what)
	}
	switch {
	case len(needs) == 0:
	case !cascade:
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", dropped).
			WithDetail("%s", strings.Join(needs, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	case len(casualties) == 1:
		c.notice(sqlerr.SuccessfulCompletion, "%s", casualties[0])
	default:
		c.client.Notify(sqlerr.New(sqlerr.SuccessfulCompletion, "drop cascades to %d other objects", len(casualties)).
			WithDetail("%s", strings.Join(casualties, "\n")))
	}
	return nil
}

// DropTemporary drops the session's temporary tables and views.
func (c *Command) DropTemporary() error {
	var doomed []object
	for _, view := range c.Tx.Views() {
		doomed = append(doomed, object{view: view})
	}
	for _, table := range c.Tx.Tables() {
		doomed = append(doomed, object{table: table})
	}
	for _, target := range doomed {
		if !target.temporary() {
			continue
		}
		if err := c.remove(target); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) truncate(truncate *ast.Truncate) error {
	for _, name := range truncate.Tables {
		found, err := c.claim(name, "TRUNCATE TABLE")
		switch {
		case err != nil:
		case found.isLive():
			err = c.truncateLiveView(found.view)
		case found.table == nil:
			err = c.expect(found, ast.TableObject, name)
		default:
			err = c.Tx.Truncate(found.table, truncate.RestartIdentity)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cluster rewrites a table in the order of its keys.
func (c *Command) cluster(cluster *ast.Cluster) error {
	def, err := c.claimTable(cluster.Table, "CLUSTER")
	if err != nil {
		return err
	}
	query := selectFrom(&ast.TableRef{Loc: cluster.Table.Loc, Name: cluster.Table}, nil)
	query.OrderBy = cluster.Keys
	node, err := c.planQuery(query)
	if err != nil {
		return err
	}
	if err := c.Tx.Truncate(def, false); err != nil {
		return err
	}
	_, err = c.appendAll(def, node, c.execution())
	return err
}

// selectFrom returns the query that reads the listed columns of a table, or all if none is listed.
func selectFrom(table *ast.TableRef, columns []ast.Ident) *ast.Query {
	body := &ast.Select{Loc: table.Loc, From: []ast.TableExpr{table}}
	for _, column := range columns {
		body.Items = append(body.Items, &ast.SelectItem{Loc: column.Loc, Expr: &ast.ColumnRef{Loc: column.Loc, Name: column}})
	}
	if len(columns) == 0 {
		body.Items = []*ast.SelectItem{{Loc: table.Loc, Expr: &ast.Star{Loc: table.Loc}}}
	}
	return &ast.Query{Loc: table.Loc, Body: body}
}

package command

import (
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) dropFunctions(drop *ast.DropFunction) error {
	var doomed []*catalog.Function
	for _, ref := range drop.Functions {
		if err := c.claimFunctionName(ref.Name, "DROP FUNCTION"); err != nil {
			return err
		}
		f, err := c.findFunction(ref)
		switch {
		case err == nil:
			doomed = append(doomed, f)
		case drop.IfExists && sqlerr.From(err).Code == sqlerr.UndefinedFunction:
			c.notice(sqlerr.SuccessfulCompletion, "%s, skipping", sqlerr.From(err).Message)
		default:
			return sqlerr.Locate(err, ref.Pos())
		}
	}
	// All go first, so that they may call each other.
	for _, f := range doomed {
		if err := c.Tx.DropFunction(f); err != nil {
			return err
		}
	}
	for _, f := range doomed {
		var lost losses
		if err := c.dropCallers(f, &lost); err != nil {
			return err
		}
		if err := c.reportLosses(lost, "function "+functionName(f), drop.Cascade); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) findFunction(ref *ast.FunctionRef) (*catalog.Function, error) {
	name := ref.Name.Name.Name
	if ref.HasParams {
		params, err := c.parameterFields(ref.Params)
		if err != nil {
			return nil, err
		}
		wanted := &catalog.Function{Name: name, Params: params}
		if f := c.storedFunction(wanted.Signature()); f != nil {
			return f, nil
		}
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", functionName(wanted))
	}
	switch named := c.Tx.FunctionsNamed(name); len(named) {
	case 0:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "could not find a function named %q", name)
	case 1:
		return named[0], nil
	}
	return nil, sqlerr.New(sqlerr.AmbiguousFunction, "function name %q is not unique", name).
		WithHint("Specify the argument list to select the function unambiguously.")
}

// dropCallers drops the views, defaults, checks and functions that call f, and what needs those in turn.
func (c *Command) dropCallers(f *catalog.Function, lost *losses) error {
	signature, name := f.Signature(), "function "+functionName(f)
	for _, view := range c.Tx.Views() {
		target := c.lookup(view.Name, view.Temporary)
		if !target.exists() || !slices.Contains(view.Calls, signature) {
			continue
		}
		for _, d := range append([]dependent{{target, name}}, c.dependents(target, "")...) {
			lost.add(d.view.String(), d.on)
			if err := c.remove(d.view); err != nil {
				return err
			}
		}
	}
	for _, table := range c.Tx.Tables() {
		if err := c.dropTableCallers(table, f, lost); err != nil {
			return err
		}
	}
	for _, caller := range slices.Clone(c.Tx.Functions()) {
		if !slices.Contains(caller.Calls, signature) || c.storedFunction(caller.Signature()) == nil {
			continue
		}
		lost.add("function "+functionName(caller), name)
		if err := c.Tx.DropFunction(caller); err != nil {
			return err
		}
		if err := c.dropCallers(caller, lost); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) dropTableCallers(table *catalog.Table, f *catalog.Function, lost *losses) error {
	signature, name := f.Signature(), "function "+functionName(f)
	def, before := table.Clone(), len(*lost)
	for i, column := range def.Columns {
		if slices.Contains(column.Calls, signature) {
			lost.add("default value for column "+column.Name+" of table "+def.Name, name)
			def.Columns[i].Default, def.Columns[i].Calls = "", nil
		}
	}
	def.Checks = nil
	for _, check := range table.Checks {
		if slices.Contains(check.Calls, signature) {
			lost.add("constraint "+check.Name+" on table "+def.Name, name)
		} else {
			def.Checks = append(def.Checks, check)
		}
	}
	if len(*lost) == before {
		return nil
	}
	return c.store(def)
}

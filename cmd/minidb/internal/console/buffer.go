package console

import (
	"cmp"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
)

// The commands that act on the statement that is being typed, or else on the last one.

// currentStatement takes the statement that is being typed, or else gives the last one.
func (c *Console) currentStatement() string { return cmp.Or(c.script.Take(), c.lastQuery) }

func (c *Console) send(in invocation) error {
	if sql := c.currentStatement(); sql != "" {
		return c.execute(in.ctx, sql)
	}
	return nil
}

func (c *Console) sendExpanded(in invocation) error {
	defer func(was render.Expansion) { c.look.Expand = was }(c.look.Expand)
	c.look.Expand = render.ExpandAlways
	return c.send(in)
}

func (c *Console) printStatement(invocation) error {
	return c.say("%s", render.Safe(cmp.Or(strings.TrimSpace(c.script.Pending()), c.lastQuery, "Query buffer is empty.")))
}

func (c *Console) resetStatement(invocation) error {
	c.script.Take()
	return c.confirm("Query buffer reset (cleared).")
}

func (c *Console) edit(in invocation) error {
	if c.options.Screen == nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `\e works only in the shell`)
	}
	path := filePath(in.arg(0))
	if err := fileio.SpareDatabase(fileio.Anywhere{}, path); err != nil {
		return err
	}
	text, err := c.options.Screen.Edit(path, c.currentStatement())
	if err != nil {
		return sqlerr.New(sqlerr.SystemError, "could not edit: %w", err)
	}
	for line := range strings.Lines(strings.TrimRight(text, "\n") + "\n") {
		if err := c.script.Feed(in.ctx, line); err != nil {
			return err
		}
	}
	return nil
}

package console

import (
	"cmp"
	"os"
	"strings"

	"github.com/minidb/minidb/cmd/minidb/internal/render"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session/settings"
)

// The commands that choose how results look, and where they go.

func (c *Console) setFormat(in invocation) error {
	if name := in.arg(0); name != "" {
		format, err := render.ParseFormat(name)
		if err != nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, "%w", err)
		}
		c.look.Format = format
	}
	return c.confirm("Output format is %s.", cmp.Or(c.look.Format, render.Table))
}

// toggle sets a flag as the argument says, or flips it if there is none.
func (c *Console) toggle(flag *bool, in invocation, what string) error {
	on := !*flag
	if len(in.args) > 0 {
		var err error
		if on, err = settings.ParseBool(`\`+in.name, in.args[0]); err != nil {
			return err
		}
	}
	*flag = on
	if on {
		return c.confirm("%s is on.", what)
	}
	return c.confirm("%s is off.", what)
}

func (c *Console) setTiming(in invocation) error { return c.toggle(&c.timing, in, "Timing") }

func (c *Console) setTuplesOnly(in invocation) error {
	return c.toggle(&c.look.TuplesOnly, in, "Tuples only")
}

func (c *Console) setExpanded(in invocation) error {
	if strings.EqualFold(in.arg(0), "auto") {
		c.look.Expand = render.ExpandIfWide
		return c.confirm("Expanded display is used automatically.")
	}
	expanded := c.look.Expand == render.ExpandAlways
	if err := c.toggle(&expanded, in, "Expanded display"); err != nil {
		return err
	}
	c.look.Expand = render.ExpandNever
	if expanded {
		c.look.Expand = render.ExpandAlways
	}
	return nil
}

func (c *Console) setOption(in invocation) error {
	option := in.args[0]
	in.args = in.args[1:]
	switch option {
	case "null":
		if len(in.args) > 0 {
			c.look.Null = in.args[0]
		}
		return c.confirm(`Null display is "%s".`, render.Safe(c.look.Null))
	case "format":
		return c.setFormat(in)
	case "expanded":
		return c.setExpanded(in)
	case "tuples_only":
		return c.setTuplesOnly(in)
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, `unknown option "%s"`, option).
		WithHint("The options are null, format, expanded and tuples_only.")
}

func (c *Console) redirect(in invocation) error {
	if err := c.endRedirection(); err != nil || len(in.args) == 0 {
		return err
	}
	path := filePath(in.args[0])
	if err := fileio.SpareDatabase(fileio.Anywhere{}, path); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return fileio.Failure("create file", path, err)
	}
	c.redirected = file
	return nil
}

func (c *Console) endRedirection() error {
	file := c.redirected
	c.redirected = nil
	if file == nil {
		return nil
	}
	if err := file.Close(); err != nil {
		return fileio.Failure("write file", file.Name(), err)
	}
	return nil
}

// fileWriter words the errors of a file.
type fileWriter struct{ file *os.File }

func (w fileWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if err != nil {
		err = fileio.Failure("write file", w.file.Name(), err)
	}
	return n, err
}

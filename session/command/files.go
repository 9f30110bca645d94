package command

import (
	"fmt"
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/fileformat"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

func (s *scope) File(path string) (rowsource.Relation, error) {
	return s.openFile("", []string{path}, nil)
}

func (s *scope) TableFunction(name string) analyze.TableFunction {
	c := s.command
	switch {
	case fileformat.IsFunction(name):
		return func(args []analyze.Argument) (rowsource.Relation, error) { return s.readFunction(name, args) }
	case name == lateRowsName:
		return c.lateRows
	case c.views.TableFunction(name) != nil:
		return func(args []analyze.Argument) (rowsource.Relation, error) {
			if len(args) > 0 {
				return nil, sqlerr.New(sqlerr.UndefinedFunction, "function %s takes no arguments", name)
			}
			return c.views.TableFunction(name), nil
		}
	}
	return nil
}

func (s *scope) readFunction(name string, args []analyze.Argument) (rowsource.Relation, error) {
	paths := pathsOf(args)
	if len(paths) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "the first argument of %s must be the name of a file, or an array of names", name)
	}
	var options []fileformat.Option
	for _, arg := range args[1:] {
		switch {
		case arg.Name == "":
			return nil, sqlerr.New(sqlerr.UndefinedFunction, "the options of %s must be named", name).At(arg.Pos).
				WithHint("Write name => value, as in header => false.")
		case arg.Value.Null:
			return nil, sqlerr.New(sqlerr.NullValueNotAllowed, "option %q cannot be NULL", arg.Name).At(arg.Pos)
		}
		options = append(options, fileformat.Option{Name: arg.Name, Value: textio.Format(arg.Value, s.command.env.Zone), Pos: arg.Pos})
	}
	return s.openFile(name, paths, options)
}

// openFile reads a file for a view of format 1 as the first release did, which took what is not UTF-8 for Windows-1252.
func (s *scope) openFile(function string, paths []string, options []fileformat.Option) (rowsource.Relation, error) {
	if !s.format1 {
		return s.command.openFile(function, paths, options)
	}
	options = slices.Concat(fileformat.Format1Options, options)
	relation, err := s.command.openFile(function, paths, options)
	namesEncoding := slices.ContainsFunc(options, func(o fileformat.Option) bool { return o.Name == "encoding" })
	if err == nil || namesEncoding || sqlerr.From(err).Code != sqlerr.CharacterNotInRepertoire {
		return relation, err
	}
	return s.command.openFile(function, paths, append(options, fileformat.Option{Name: "encoding", Value: "windows-1252"}))
}

// pathsOf returns the names in the first argument of a read_ function, or nil if it has anything else.
func pathsOf(args []analyze.Argument) (paths []string) {
	if len(args) == 0 || args[0].Name != "" || args[0].Value.Type.Kind != types.TextKind {
		return nil
	}
	values := []vector.Value{args[0].Value}
	if args[0].Value.Type.Array {
		values = args[0].Value.Elems
	}
	for _, value := range values {
		if value.Null {
			return nil
		}
		paths = append(paths, value.Text)
	}
	return paths
}

// openFile opens a file once however often the statement names it: that reads it, and a pipe can be read only once.
func (c *Command) openFile(function string, paths []string, options []fileformat.Option) (rowsource.Relation, error) {
	key := fmt.Sprintf("%s(%q", function, paths)
	for _, option := range options {
		key += fmt.Sprintf(", %q => %q", option.Name, option.Value)
	}
	if relation := c.files[key]; relation != nil {
		return relation, nil
	}
	relation, err := fileformat.Open(c.Context, c.fileEnv(), function, paths, options)
	if err != nil {
		return nil, err
	}
	if c.files == nil {
		c.files = map[string]rowsource.Relation{}
	}
	_, isFollowed := relation.(rowsource.Followed)
	c.files[key], c.follows = relation, c.follows || isFollowed
	c.noteInput(relation)
	return relation, nil
}

func (c *Command) fileEnv() fileformat.Env {
	return fileformat.Env{Access: c.client.Files, Zone: c.env.Zone, Threads: c.Settings.Threads, Memory: c.budget, Notify: c.client.Notify}
}

package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/minidb/minidb/internal/osfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

func isPattern(name string) bool { return strings.ContainsAny(name, "*?[") }

// Glob returns the names of the files that match a pattern, in byte order. "**" stands for any number of directories.
// A name that exists is not taken for a pattern, and a directory stands for all the files under it.
func Glob(access Access, pattern string) ([]string, error) {
	dir, parts := "", strings.Split(filepath.ToSlash(pattern), "/")
	info, err := access.Stat(pattern)
	switch {
	case err == nil && info.IsDir():
		dir, parts = strings.TrimSuffix(filepath.ToSlash(pattern), "/")+"/", []string{"**"}
	case !isPattern(pattern) || !absent(err):
		return []string{pattern}, nil
	}
	if parts[len(parts)-1] == "**" {
		parts = append(parts, "*")
	}
	search := globSearch{access: access}
	if err := search.visit(dir, parts); err != nil {
		return nil, err
	}
	if len(search.found) == 0 {
		return nil, sqlerr.New(sqlerr.UndefinedFile, "no file matches %q", pattern)
	}
	slices.Sort(search.found)
	return slices.Compact(search.found), nil
}

// isHidden reports whether wildcards pass over a name. It starts with a dot, or is what Hadoop, Spark and their kind keep
// beside their data: _SUCCESS, _temporary, _metadata. A file such as _a.csv and a folder such as _a=1 are data.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.ContainsAny(name, ".=")
}

func absent(err error) bool { return osfile.IsAbsent(err) || errors.Is(err, syscall.ENOTDIR) }

type globSearch struct {
	access Access
	found  []string
}

// visit matches parts under dir, which is empty or ends in a slash.
func (g *globSearch) visit(dir string, parts []string) error {
	part, rest := parts[0], parts[1:]
	if !isPattern(part) {
		return g.enter(dir+part, rest)
	}
	entries, err := list(g.access, dir)
	if err != nil {
		return err
	}
	if part == "**" && len(rest) > 0 {
		return g.descend(dir, entries, parts)
	}
	for _, entry := range entries {
		matches, err := path.Match(part, entry.Name())
		if err != nil {
			return sqlerr.New(sqlerr.InvalidParameterValue, "invalid file name pattern %q", part)
		}
		if matches && (part[0] == entry.Name()[0] || !isHidden(entry.Name())) || part == entry.Name() {
			if err := g.enter(dir+entry.Name(), rest); err != nil {
				return err
			}
		}
	}
	return nil
}

// descend follows no symbolic link, so it cannot loop.
func (g *globSearch) descend(dir string, entries []fs.DirEntry, parts []string) error {
	for _, entry := range entries {
		if entry.IsDir() && !isHidden(entry.Name()) {
			if err := g.visit(dir+entry.Name()+"/", parts); err != nil {
				return err
			}
		}
	}
	return g.visit(dir, parts[1:])
}

func (g *globSearch) enter(name string, rest []string) error {
	if len(rest) > 0 {
		return g.visit(name+"/", rest)
	}
	info, err := g.access.Stat(name)
	switch {
	case absent(err):
	case err != nil:
		return Failure("open file", name, err)
	case !info.IsDir():
		g.found = append(g.found, name)
	}
	return nil
}

func list(access Access, dir string) ([]fs.DirEntry, error) {
	file, err := access.OpenFile(dir+".", os.O_RDONLY, 0)
	if absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, Failure("open directory", dir, err)
	}
	defer release(file)
	entries, err := file.ReadDir(-1)
	if err != nil {
		return nil, Failure("read directory", dir, err)
	}
	return entries, nil
}

// release closes a file whose contents do not depend on the outcome.
func release(file *os.File) { _ = file.Close() }

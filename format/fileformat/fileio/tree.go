package fileio

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Tree is a folder of outputs that appears whole, at Commit, or not at all.
type Tree struct {
	access    Access
	name      string
	temporary string // hidden, beside it
}

// CreateTree starts a folder. One that exists must be empty, so that no file is ever replaced or mixed with old ones.
func CreateTree(access Access, name string) (*Tree, error) {
	name = strings.TrimRight(name, "/")
	_, err := access.Stat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Failure("create directory", name, err)
	}
	if err == nil {
		entries, err := list(access, name+"/")
		if err != nil {
			return nil, err
		}
		info, _ := access.Stat(name)
		if len(entries) > 0 || info == nil || !info.IsDir() {
			return nil, sqlerr.New(sqlerr.DuplicateFile, "%q exists, and is not an empty directory", name).
				WithHint("PARTITION_BY replaces nothing. Remove it first, or name another.")
		}
	}
	parent, _ := path.Split(name)
	t := &Tree{access: access, name: name, temporary: parent + ".minidb-" + rand.Text() + ".tmp"}
	if err := access.Mkdir(t.temporary, 0o777); err != nil {
		return nil, Failure("create directory", name, err)
	}
	return t, nil
}

// Create starts a file in folders under the tree, which it makes as needed.
func (t *Tree) Create(folders []string, name string, compression Compression) (*Output, error) {
	dir := t.temporary
	for _, folder := range folders {
		err := t.access.Mkdir(dir+"/"+folder, 0o777)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, Failure("create directory", t.name+"/"+path.Join(folders...), err)
		}
		syncDirectory(t.access, dir+"/")
		dir += "/" + folder
	}
	// Two values that differ only in case have the same folder on some file systems.
	if _, err := t.access.Stat(dir + "/" + name); err == nil {
		return nil, Failure("create file", t.name+"/"+path.Join(folders...)+"/"+name, fs.ErrExist)
	}
	return Create(t.access, dir+"/"+name, compression)
}

// Commit gives the folder its name. Its files must have been committed.
func (t *Tree) Commit() error {
	info, err := t.access.Stat(t.name)
	if err == nil && info.IsDir() {
		_ = t.access.Remove(t.name) // only if it is still empty; otherwise renaming fails
	}
	if err := t.access.Rename(t.temporary, t.name); err != nil {
		return Failure("create directory", t.name, err)
	}
	t.temporary = ""
	parent, _ := path.Split(t.name)
	syncDirectory(t.access, parent)
	return nil
}

// Abort removes what was written. After Commit it does nothing.
func (t *Tree) Abort() {
	if t.temporary != "" {
		_ = t.access.RemoveAll(t.temporary) // the failure that led here is the one to report
	}
}

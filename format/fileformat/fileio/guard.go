package fileio

import (
	"io"
	"os"
	"strings"

	"github.com/minidb/minidb/internal/dbfile"
	"github.com/minidb/minidb/internal/sqlerr"
)

// SpareDatabase refuses an output to a database file, to a log, or to the name that a database's log will have.
// It goes by the contents, so it holds for every name of the file, and whichever process has it open.
func SpareDatabase(access Access, name string) error {
	target := followLinks(access, name)
	cut := max(len(target)-len(dbfile.LogSuffix), 0)
	namedAsLog := strings.EqualFold(target[cut:], dbfile.LogSuffix) && magicOf(access, target[:cut]) == dbfile.Magic
	magic := magicOf(access, name)
	if !namedAsLog && magic != dbfile.Magic && magic != dbfile.LogMagic {
		return nil
	}
	return sqlerr.New(sqlerr.ObjectInUse, "cannot overwrite %q, which belongs to a database", name).
		WithHint("Choose another name.")
}

// magicOf returns the first bytes of a regular file, or nothing if they cannot be read.
func magicOf(access Access, name string) string {
	info, err := access.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := access.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return ""
	}
	defer release(file)
	magic, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(len(dbfile.Magic))))
	return string(magic)
}

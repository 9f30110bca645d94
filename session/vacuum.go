package session

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

func (s *Session) vacuum(ctx context.Context, vacuum *ast.Vacuum) error {
	if err := s.standAlone("VACUUM"); err != nil {
		return err
	}
	c, err := s.newCommand(ctx, nil)
	if err != nil {
		return err
	}
	tables, err := c.TableNames(vacuum.Tables)
	if err != nil {
		return err
	}
	s.release()
	switch {
	case vacuum.Into == nil && s.settings.TransactionReadOnly:
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute VACUUM in a read-only transaction")
	case vacuum.Into == nil:
		return s.conn.Vacuum(ctx, s.settings.LockTimeout, tables...)
	}
	return sqlerr.Locate(s.backUp(ctx, vacuum.Into.Text), vacuum.Into.Pos())
}

// backUp is VACUUM INTO. Storage can write anywhere, so a client with fewer rights gets a copy of a temporary file.
func (s *Session) backUp(ctx context.Context, path string) error {
	files := s.options.Files
	if err := fileio.SpareDatabase(files, path); err != nil {
		return err
	}
	if _, unconfined := files.(fileio.Anywhere); unconfined {
		return s.db.store.VacuumInto(ctx, path)
	}
	if _, err := files.Stat(path); err == nil {
		return sqlerr.New(sqlerr.DuplicateFile, "file %q already exists", path)
	}
	out, err := fileio.Create(files, path, fileio.Plain)
	if err != nil {
		return err
	}
	defer out.Abort()
	dir, err := os.MkdirTemp(s.settings.TempDirectory, "minidb-backup-")
	if err != nil {
		return fileio.Failure("create", "a temporary directory", err)
	}
	defer func() { _ = os.RemoveAll(dir) }() // the backup is good either way
	staged := filepath.Join(dir, "backup")
	if err := s.db.store.VacuumInto(ctx, staged); err != nil {
		return err
	}
	if err := copyFile(out, staged); err != nil {
		return fileio.Failure("write", path, err)
	}
	return out.Commit()
}

func copyFile(to io.Writer, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }() // only read
	_, err = io.Copy(to, from)
	return err
}

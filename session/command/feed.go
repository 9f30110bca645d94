package command

import (
	"fmt"
	"path"
	"slices"

	"github.com/minidb/minidb/format/fileformat"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

// Follows reports whether a statement is COPY FROM a file with FOLLOW, which takes many transactions and is run through a Feed.
func Follows(statement *ast.Copy) bool {
	follows, _ := fileformat.Follows(copyOptions(statement))
	return follows && statement.From && statement.File != nil
}

// Feed loads a table from a followed file. Its caller waits for rows outside any transaction, and then loads them in one,
// which also stores the place in the file. So after a crash the table and the place still agree.
type Feed struct {
	statement *ast.Copy
	begun     *Command // has the statement's context and budget, but no transaction once the feed is open
	table     catalog.TableID
	columns   []ast.Ident // named, so that a change to the table cannot shift them
	fields    []types.Field
	isPipe    bool
	stored    catalog.FollowedFile // as this feed last saw it

	tail   *textfile.Tail
	cursor rowsource.Cursor
	loaded fileio.Place
}

// NewFeed checks the statement against the table, and looks up the stored place. It changes nothing.
func (c *Command) NewFeed(statement *ast.Copy) (*Feed, error) {
	if c.client.Remote != nil {
		return nil, sqlerr.Unsupported("COPY with FOLLOW on Trino")
	}
	loader, err := c.Load(statement.Table, statement.Columns, statement.Where, copyFromVerb)
	if err != nil {
		return nil, err
	}
	def := loader.writer.def
	f := &Feed{statement: statement, begun: c, table: def.ID, fields: loader.Fields()}
	for _, field := range f.fields {
		f.columns = append(f.columns, ast.Ident{Name: field.Name, Spelling: field.Name, Quoted: true})
	}
	f.isPipe = fileio.IsPipe(c.client.Files, statement.File.Text)
	if !f.isPipe {
		f.stored = c.storedPlace(def, path.Clean(statement.File.Text))
	}
	return f, nil
}

// storedPlace finds the place for a file's name, or else for the same file under another path.
func (c *Command) storedPlace(def *catalog.Table, name string) catalog.FollowedFile {
	at := slices.IndexFunc(def.Followed, func(file catalog.FollowedFile) bool { return file.Name == name })
	if at < 0 {
		at = slices.IndexFunc(def.Followed, func(file catalog.FollowedFile) bool {
			return path.Base(file.Name) == path.Base(name) && placeOf(file).IsHeld(c.client.Files, name)
		})
	}
	if at < 0 {
		return catalog.FollowedFile{Name: name}
	}
	return def.Followed[at]
}

func placeOf(file catalog.FollowedFile) fileio.Place {
	return fileio.Place{Offset: file.Offset, Lines: file.Lines, Mark: file.Mark}
}

// Open opens the file, which may wait for its first line. The caller must call Close unless it fails.
func (f *Feed) Open() error {
	c, file, options := f.begun, f.statement.File, copyOptions(f.statement)
	from := placeOf(f.stored)
	if _, restarts := fileformat.Follows(options); restarts {
		from = fileio.Place{}
	}
	followed, err := fileformat.FollowCopy(c.Context, c.fileEnv(), file.Text, from, f.fields, options)
	if err == nil {
		f.tail, err = followed.Start(c.Context, rowsource.ScanRequest{Fields: places(len(f.fields)), BatchRows: c.Settings.BatchRows})
	}
	if err != nil {
		return sqlerr.Locate(err, file.Pos())
	}
	f.cursor = f.tail.NewCursor()
	return nil
}

// Close closes the file.
func (f *Feed) Close() error { return f.tail.Close() }

// Wait returns when there is something to load, or false at the end of a pipe.
func (f *Feed) Wait() (bool, error) {
	for {
		_, more, err := f.cursor.Claim()
		if !more || f.tail.Place() != f.loaded {
			return more, err
		}
	}
}

// Load inserts what has come, in the transaction of c, and returns the number of rows.
func (f *Feed) Load(c *Command) (int64, error) {
	loader, err := c.Load(f.statement.Table, f.columns, f.statement.Where, copyFromVerb)
	if err != nil {
		return 0, err
	}
	if loader.writer.def.ID != f.table {
		return 0, sqlerr.New(sqlerr.UndefinedTable, "table %q was replaced while a file was being followed", loader.writer.def.Name)
	}
	for {
		batch, err := f.cursor.Next()
		if batch == nil && err == nil {
			break
		}
		if err == nil {
			err = loader.Add(batch)
		}
		if err != nil {
			return 0, err
		}
	}
	if err := f.tail.ReportRejects(); err != nil {
		return 0, err
	}
	f.loaded = f.tail.Place()
	if f.isPipe {
		return loader.writer.count, nil
	}
	return loader.writer.count, f.storePlace(c, loader.writer.def)
}

func (f *Feed) storePlace(c *Command, def *catalog.Table) error {
	def = def.Clone()
	at := slices.IndexFunc(def.Followed, func(file catalog.FollowedFile) bool { return file.Name == f.stored.Name })
	if at < 0 {
		at, def.Followed = len(def.Followed), append(def.Followed, catalog.FollowedFile{Name: f.stored.Name})
	}
	if def.Followed[at] != f.stored {
		return sqlerr.New(sqlerr.ObjectInUse, "another COPY is following file %q into table %q", f.statement.File.Text, def.Name)
	}
	f.stored.Offset, f.stored.Lines, f.stored.Mark = f.loaded.Offset, f.loaded.Lines, f.loaded.Mark
	def.Followed[at] = f.stored
	return c.store(def)
}

const placeFormat = "followed %q to byte %d, line %d, mark %x"

// DumpPlace returns the text by which ALTER TABLE RESTORE brings back a place in a followed file.
func DumpPlace(file catalog.FollowedFile) string {
	return fmt.Sprintf(placeFormat, file.Name, file.Offset, file.Lines, file.Mark)
}

func (c *Command) restorePlace(def *catalog.Table, text string) error {
	var file catalog.FollowedFile
	_, err := fmt.Sscanf(text, placeFormat, &file.Name, &file.Offset, &file.Lines, &file.Mark)
	if err != nil || file.Offset < 0 || file.Lines < 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the text to restore is not one that a dump wrote")
	}
	def = def.Clone()
	def.Followed = slices.DeleteFunc(def.Followed, func(old catalog.FollowedFile) bool { return old.Name == file.Name })
	def.Followed = append(def.Followed, file)
	return c.store(def)
}

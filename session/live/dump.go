package live

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/storage/catalog"
	"github.com/minidb/minidb/storage/codec"
)

// A dump of a live view is a list of parts, each for one ALTER LIVE VIEW ... RESTORE: its matches, its late rows,
// the sections of a fresh journal, and last its status. A part is a version, a section and a checksum, in base 64.
// Columns go by their places, counted from 1, which are their IDs in the tables that a dump creates.

const dumpVersion = 1

// The kinds of section that only a dump has.
const (
	matchesSection byte = 16 + iota
	lateSection
	statusSection
	functionsSection
)

func byPlace(columns []catalog.Column) []catalog.Column {
	columns = slices.Clone(columns)
	for place := range columns {
		columns[place].ID = catalog.ColumnID(place + 1)
	}
	return columns
}

// Dump gives emit the parts of a live view, as the transaction sees it.
func (v *Views) Dump(host Host, view *catalog.View, emit func(part string) error) error {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	status, err := tables.Status()
	if err != nil {
		return err
	}
	j := &journal{source: byPlace(SourceOf(host.Tx, view).Columns)}
	j.divert = func(section []byte) error { return emit(sealPart(section)) }
	dumpTable := func(kind byte, table *catalog.Table, columns []catalog.Column) error {
		return scanTable(host, table, func(rows *vector.Batch) error {
			j.begin(kind)
			j.writeRows(columns, rows.Cols, nil)
			return j.end()
		})
	}
	if err := dumpTable(matchesSection, tables.Matches, byPlace(tables.Matches.Columns)); err != nil {
		return err
	}
	if err := dumpTable(lateSection, tables.Late, pick(j.source, ReadPlaces(view, SourceOf(host.Tx, view)))); err != nil {
		return err
	}

	// The cache belongs to the writer, so the dump has a tracker of its own.
	budget := v.memory.NewBudget(host.Settings.MemoryLimit)
	defer budget.Close()
	t, err := restore(host, view, tables, budget)
	if err != nil {
		return err
	}
	defer t.close()
	t.journal = j
	if err := t.saveAll(); err != nil {
		return err
	}
	status.commits, status.journalBytes, status.rewrittenBytes, status.replaced, status.journalEnd = 0, 0, 0, false, nil
	j.begin(statusSection)
	status.write(&j.section)
	return j.end()
}

// Restore applies a part of a dump to a live view that has just been created, and has had no row.
func (c *Changes) Restore(host Host, view *catalog.View, text string) error {
	tables, err := TablesOf(host.Tx, view)
	if err != nil {
		return err
	}
	status, err := tables.Status()
	if err != nil {
		return err
	}
	source := SourceOf(host.Tx, view)
	sameID := func(a, b catalog.Column) bool { return a.ID == b.ID }
	if status.watermark != beginning || status.Matches+status.HeldRows+status.LateRows > 0 ||
		!slices.EqualFunc(source.Columns, byPlace(source.Columns), sameID) {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "only a new live view of a new table can be restored")
	}
	section, err := openPart(text)
	if err != nil {
		return err
	}
	r := codec.NewReader(section[1:])
	restoreRows := func(table *catalog.Table, columns []catalog.Column) error {
		rows, err := readRows(r, columns)
		if err = cmp.Or(err, r.End()); err != nil {
			return err
		}
		return host.Tx.Append(table, rows)
	}
	switch section[0] {
	case matchesSection:
		return restoreRows(tables.Matches, byPlace(tables.Matches.Columns))
	case lateSection:
		return restoreRows(tables.Late, pick(source.Columns, ReadPlaces(view, source)))
	case statusSection:
		own := status
		status.read(r)
		status.commits, status.journalBytes, status.rewrittenBytes = own.commits, own.journalBytes, own.journalBytes
		// The commit reads the journal, and so checks it.
		c.events = append(c.events, event{kind: replaced, view: tables.journal.ID})
		err = r.End()
	default:
		j := &journal{section: codec.Writer{Bytes: section}, store: func(piece []byte) error {
			status.journalBytes += int64(len(piece))
			return appendPiece(host.Tx, tables.journal, piece)
		}}
		err = cmp.Or(j.end(), j.flush())
	}
	if err != nil {
		return err
	}
	return tables.setStatus(host.Tx, &status)
}

// DumpFunctions returns a part that holds functions.
func DumpFunctions(functions []*catalog.Function) string {
	w := codec.Writer{Bytes: []byte{functionsSection}}
	codec.List(&w, functions, func(f *catalog.Function) { f.Write(&w) })
	return sealPart(w.Bytes)
}

// RestoreFunctions undoes DumpFunctions.
func RestoreFunctions(part string) ([]*catalog.Function, error) {
	section, err := openPart(part)
	if err != nil {
		return nil, err
	}
	r := codec.NewReader(section)
	r.Require(r.Byte() == functionsSection)
	functions := codec.ReadList(r, func() *catalog.Function { return catalog.ReadFunction(r) })
	return functions, r.End()
}

func sealPart(section []byte) string {
	part := append([]byte{dumpVersion}, section...)
	return base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint32(part, codec.Checksum(part)))
}

// openPart returns the section of a part.
func openPart(text string) ([]byte, error) {
	const checksumBytes = 4
	part, err := base64.StdEncoding.DecodeString(text)
	size := len(part) - checksumBytes
	switch {
	case err != nil || size < 2 || binary.LittleEndian.Uint32(part[size:]) != codec.Checksum(part[:size]):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the text is not a part of a dump of a live view, or is damaged")
	case part[0] != dumpVersion:
		return nil, sqlerr.Unsupported("a dump of a live view that a later release made")
	}
	return part[1:size], nil
}

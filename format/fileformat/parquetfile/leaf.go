package parquetfile

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// maxCodedTexts is the most distinct texts for which a column stays dictionary-coded.
const maxCodedTexts = 1 << 16

// leafReader reads one leaf of a row group, a page at a time. A page is a list of entries:
// a value or a NULL, with the levels that place it in a nested column.
type leafReader struct {
	node   *parquet.Column
	decode decoder
	pages  parquet.Pages

	entries     *vector.Vector
	repetitions []byte // empty if the leaf is in no list
	definitions []byte // empty if it cannot be NULL
	next        int

	dense, spread *vector.Vector // the page's values, and the same with NULLs between them
	rows          []int32

	dictionary parquet.Dictionary
	decoded    *vector.Vector     // its values
	coded      *vector.Dictionary // the same, if they are few texts
}

func (c *column) newLeafReader(node *parquet.Column, pages parquet.Pages) *leafReader {
	t, decode := c.leafType(node)
	return &leafReader{node: node, decode: decode, pages: pages, entries: vector.New(t), dense: vector.New(t), spread: vector.New(t)}
}

// ready returns how many entries are left in the page, after moving to the next page if none are.
// It returns zero at the end of the row group.
func (l *leafReader) ready() (int, error) {
	for l.next == l.entries.Len() {
		page, err := l.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return 0, nil
		}
		if err != nil {
			return 0, err
		}
		err = l.load(page)
		parquet.Release(page)
		if err != nil {
			return 0, err
		}
	}
	return l.entries.Len() - l.next, nil
}

var errShortColumn = errors.New("a column has fewer values than its row group has rows")

// need is ready where the end would be damage.
func (l *leafReader) need() (int, error) {
	n, err := l.ready()
	if n == 0 && err == nil {
		return 0, errShortColumn
	}
	return n, err
}

func (l *leafReader) load(page parquet.Page) error {
	l.repetitions = append(l.repetitions[:0], page.RepetitionLevels()...)
	l.definitions = append(l.definitions[:0], page.DefinitionLevels()...)
	present := int(page.NumValues() - page.NumNulls())
	if err := l.loadValues(page, present); err != nil {
		return err
	}
	l.next, l.entries = 0, l.dense
	if page.NumNulls() == 0 {
		return nil
	}
	l.rows = vector.Sized(l.rows, len(l.definitions))
	row, full := int32(0), byte(l.node.MaxDefinitionLevel())
	for i, level := range l.definitions {
		l.rows[i] = vector.NoRow
		if level == full {
			l.rows[i] = row
			row++
		}
	}
	l.spread.GatherOrNull(l.dense, l.rows)
	l.entries = l.spread
	return nil
}

func (l *leafReader) loadValues(page parquet.Page, count int) error {
	if count == 0 {
		l.dense.Reset()
		return nil
	}
	values := page.Data()
	if page.Dictionary() == nil {
		l.dense.Resize(count)
		return l.decode(l.dense, &values)
	}
	if err := l.loadDictionary(page.Dictionary()); err != nil {
		return err
	}
	indexes := values.Int32()[:count]
	if l.coded == nil {
		l.dense.Gather(l.decoded, indexes)
		return nil
	}
	l.dense.Resize(count)
	l.dense.Dict = l.coded
	for i, index := range indexes {
		l.dense.Data[i] = int64(index)
		if uint(index) >= uint(l.coded.Len()) {
			return errors.New("a dictionary index is out of range")
		}
	}
	return nil
}

func (l *leafReader) loadDictionary(dictionary parquet.Dictionary) error {
	if dictionary == l.dictionary {
		return nil
	}
	values := dictionary.Page().Data()
	l.dictionary, l.decoded, l.coded = dictionary, vector.New(l.dense.Type), nil
	l.decoded.Resize(dictionary.Len())
	if err := l.decode(l.decoded, &values); err != nil {
		return err
	}
	if n := l.decoded.Len(); l.decoded.Type != types.Text || l.decoded.HasNulls() || n == 0 || n > maxCodedTexts {
		return nil
	}
	// The engine compares codes, and the format does not promise that the texts differ.
	distinct := make(map[string]struct{}, l.decoded.Len())
	for row := range l.decoded.Data {
		distinct[l.decoded.BorrowString(row)] = struct{}{}
	}
	if len(distinct) == l.decoded.Len() {
		l.coded = &vector.Dictionary{Spans: l.decoded.Data, Bytes: l.decoded.Bytes}
	}
	return nil
}

// definition returns how many of the optional and repeated nodes above the next entry are present.
func (l *leafReader) definition() int {
	if len(l.definitions) == 0 {
		return 0
	}
	return int(l.definitions[l.next])
}

// continues reports whether the next entry adds to the current list at a repetition level.
func (l *leafReader) continues(level int) (bool, error) {
	n, err := l.ready()
	return n > 0 && int(l.repetitions[l.next]) == level, err
}

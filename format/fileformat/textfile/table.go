package textfile

import (
	"strings"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	// maxColumns is PostgreSQL's limit for a table.
	maxColumns = 1600
	// maxCells bounds a record with the empty cells at its end. It is the width of a spreadsheet.
	maxCells = 1 << 14
)

// table holds the cells of some records, a column for each field of the relation.
type table struct {
	names   []string
	places  map[string]int
	columns [][]cell.Cell // nil for a field that is not wanted
	starts  []int32       // where in the chunk each record starts
	limit   int           // the most records
	// discover makes a column for each new key of a JSON object.
	discover bool
}

// newTable returns a table for up to limit records, or fewer if they are so wide as to leave the cache.
func newTable(names []string, wanted []int, limit int) *table {
	const cachedCells = 1 << 16
	t := &table{places: make(map[string]int, len(names)), columns: make([][]cell.Cell, len(names))}
	t.names, t.limit = append(t.names, names...), min(limit, max(cachedCells/max(len(wanted), 1), 256))
	for field, name := range names {
		t.places[name] = field
	}
	for _, field := range wanted {
		t.columns[field] = make([]cell.Cell, t.limit)
	}
	return t
}

func (t *table) len() int   { return len(t.starts) }
func (t *table) full() bool { return len(t.starts) == t.limit }

// addRow starts a record whose cells are all missing, and returns its number.
func (t *table) addRow(start int) int {
	row := len(t.starts)
	t.starts = append(t.starts, int32(start))
	for _, column := range t.columns {
		if column != nil {
			column[row] = cell.Missing
		}
	}
	return row
}

// addColumn makes a column that the records so far lack.
func (t *table) addColumn(name string) (int, *sqlerr.Error) {
	if len(t.names) == maxColumns {
		return 0, errTooManyColumns()
	}
	column := make([]cell.Cell, t.limit)
	for row := range column {
		column[row] = cell.Missing
	}
	t.places[name] = len(t.names)
	t.names, t.columns = append(t.names, name), append(t.columns, column)
	return len(t.names) - 1, nil
}

func errTooManyColumns() *sqlerr.Error {
	return sqlerr.New(sqlerr.TooManyColumns, "a file can have at most %d columns", maxColumns)
}

// splitter finds the records and cells of one format. Each worker has its own.
type splitter interface {
	// split adds records from the chunk's position on, until the table is full or the chunk ends.
	split(c *chunk, t *table) *sqlerr.Error
	// skipRecord moves past the record for which split has failed, if it can tell where the next one starts.
	skipRecord(c *chunk, t *table) bool
}

func newSplitter(options *Options) splitter {
	if options.Format == JSON {
		return &jsonSplitter{options: options}
	}
	return &delimitedSplitter{options: options}
}

// nextRows replaces the table's records by the chunk's next. A malformed one is an error, unless there is a function to reject it.
func nextRows(s splitter, c *chunk, t *table, reject func(start int, cause error)) error {
	t.starts = t.starts[:0]
	c.dropUnescaped()
	for {
		err := s.split(c, t)
		if err == nil {
			return nil
		}
		if reject == nil || !s.skipRecord(c, t) {
			return err
		}
		reject(c.recordStart, err)
	}
}

// keepRows drops the records that are not marked to be kept.
func (t *table) keepRows(keep []bool) {
	kept := 0
	for row := range t.starts {
		if !keep[row] {
			continue
		}
		for _, column := range t.columns {
			if column != nil {
				column[kept] = column[row]
			}
		}
		t.starts[kept] = t.starts[row]
		kept++
	}
	t.starts = t.starts[:kept]
}

// findName returns the place of a name, or else of the first that differs from it only in case, or -1.
func findName(names []string, name string) int {
	found := -1
	for i, candidate := range names {
		if candidate == name {
			return i
		}
		if found < 0 && strings.EqualFold(candidate, name) {
			found = i
		}
	}
	return found
}

// excerpt shortens a value for an error message.
func excerpt(text []byte) string {
	const longest = 60
	if len(text) > longest {
		return strings.ToValidUTF8(string(text[:longest]), "") + "..."
	}
	return string(text)
}

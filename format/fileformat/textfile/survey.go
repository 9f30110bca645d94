package textfile

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// surveyRows is the number of records profiled at a time.
const surveyRows = 1024

// survey profiles every cell of the files.
type survey struct {
	options *Options
	fields  []types.Field
	chunks  chunker
	rows    atomic.Int64
	failed  atomic.Bool

	mu    sync.Mutex
	notes map[*file]*fileNotes
}

// fileNotes holds what no single chunk of a file can judge.
type fileNotes struct {
	hasUnicode bool
	stray      error // for the first byte that is not UTF-8
	strayChunk int
	totals     error // if the last row looks like sums
	lastChunk  int
}

// surveyor is one worker of a survey.
type surveyor struct {
	*survey
	table    *table
	splitter splitter
	columns  []foundColumn
	chunk    chunk
	number   int // of the chunk
	err      error
}

type foundColumn struct {
	cell.Column
	firstChunk, place int // order the keys of JSON objects as the files do
}

// runSurvey returns the profiled fields, with those that JSON objects add, and the number of rows.
func runSurvey(ctx context.Context, files []*file, fields []types.Field, options *Options) ([]cell.Column, int64, error) {
	s := &survey{options: options, fields: fields, notes: map[*file]*fileNotes{}}
	s.chunks = chunker{ctx: ctx, options: options, files: files, consumed: new(atomic.Int64)}
	defer s.chunks.close()
	workers := make([]*surveyor, s.workers(files))
	var group sync.WaitGroup
	for i := range workers {
		w := s.newSurveyor()
		workers[i] = w
		group.Go(func() {
			if w.err = w.run(); w.err != nil {
				s.failed.Store(true)
			}
		})
	}
	group.Wait()
	slices.SortFunc(workers, func(a, b *surveyor) int { return a.number - b.number })
	for _, w := range workers {
		if w.err != nil {
			return nil, 0, w.err
		}
	}
	for _, f := range files {
		if err := s.notes[f].verdict(); err != nil {
			return nil, 0, err
		}
	}
	if err := checkKeys(workers, files[0]); err != nil {
		return nil, 0, err
	}
	columns := mergeColumns(workers)
	if len(columns) > maxColumns {
		return nil, 0, errTooManyColumns()
	}
	return columns, s.rows.Load(), nil
}

func (s *survey) workers(files []*file) int {
	if s.options.SampleRows > 0 { // so that the sample is the same each time
		return 1
	}
	const leastCompression = 4
	var size int64
	for _, f := range files {
		size += f.source.Size()
	}
	return int(min(int64(s.options.Threads), 1+leastCompression*size/int64(s.options.chunkSize)))
}

func (s *survey) newSurveyor() *surveyor {
	w := &surveyor{survey: s, splitter: newSplitter(s.options)}
	for place, field := range s.fields {
		w.columns = append(w.columns, foundColumn{Column: cell.Column{Field: field}, firstChunk: -1, place: place})
	}
	w.table = newTable(fieldNames(s.fields), everyPlace(len(s.fields)), surveyRows)
	w.table.discover = s.options.Format == JSON && s.options.Columns == nil
	return w
}

func (w *surveyor) run() (err error) {
	defer sqlerr.Recover(&err)
	for !w.failed.Load() && !w.sampled() {
		var ok bool
		if w.number, ok, err = w.chunks.next(&w.chunk); !ok {
			return err
		}
		if err := w.profileChunk(); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) sampled() bool {
	return s.options.SampleRows > 0 && s.rows.Load() >= int64(s.options.SampleRows)
}

func (w *surveyor) profileChunk() error {
	c, t := &w.chunk, w.table
	found, err := c.repair(w.options.Format)
	if err != nil {
		return err
	}
	w.noteCharset(found)
	for c.pos < c.end && !w.sampled() {
		if err := nextRows(w.splitter, c, t); err != nil {
			return err
		}
		for place := len(w.columns); place < len(t.names); place++ {
			w.columns = append(w.columns, foundColumn{Column: cell.Column{Field: types.Field{Name: t.names[place]}}, firstChunk: w.number, place: place})
		}
		for place, cells := range t.columns {
			column := &w.columns[place]
			column.Add(c.data, cells[:t.len()], w.options.Format == JSON, column.Type != types.Unknown && !column.Type.HoldsBytes())
		}
		w.rows.Add(int64(t.len()))
		if t.len() > 0 {
			w.noteLastRow()
		}
	}
	return nil
}

func (s *survey) note(f *file, change func(*fileNotes)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.notes[f] == nil {
		s.notes[f] = &fileNotes{}
	}
	change(s.notes[f])
}

func (w *surveyor) noteCharset(found charset) {
	c := &w.chunk
	w.note(c.file, func(n *fileNotes) {
		n.hasUnicode = n.hasUnicode || found.unicodeAt != 0
		if at := found.strayAt - 1; at >= 0 && (n.stray == nil || w.number < n.strayChunk) {
			n.stray, n.strayChunk = c.fail(at, errInvalidByte(c.spare[at])), w.number
		}
	})
}

func (w *surveyor) noteLastRow() {
	if w.options.Format != CSV || w.options.Strictness != Lenient || w.options.SkipTotals != Detect {
		return
	}
	var totals error
	if c, start := &w.chunk, int(w.table.starts[w.table.len()-1]); c.looksLikeTotals(start) {
		totals = c.fail(start, sqlerr.New(sqlerr.BadCopyFileFormat, "the last row looks like totals, not data").
			WithHint("Set the option skip_totals to true to leave such rows out, or to false to read them as data."))
	}
	w.note(w.chunk.file, func(n *fileNotes) {
		if w.number >= n.lastChunk {
			n.totals, n.lastChunk = totals, w.number
		}
	})
}

func (n *fileNotes) verdict() error {
	switch {
	case n == nil:
		return nil
	case n.hasUnicode && n.stray != nil: // so the file is neither UTF-8 nor Windows-1252
		return n.stray
	}
	return n.totals
}

// checkKeys refuses JSON objects that have keys but none of the declared columns, which would load as rows of NULL.
func checkKeys(workers []*surveyor, f *file) error {
	var stranger string
	for _, w := range workers {
		objects, isJSON := w.splitter.(*jsonSplitter)
		if !isJSON || objects.matched {
			return nil
		}
		stranger = cmp.Or(stranger, objects.stranger)
	}
	if stranger == "" {
		return nil
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "no key in file %q names a column to load", f.source.Name()).
		WithDetail("It has keys such as %q.", stranger)
}

func mergeColumns(workers []*surveyor) []cell.Column {
	var all []*foundColumn
	for _, w := range workers {
		for i := range w.columns {
			all = append(all, &w.columns[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *foundColumn) int { return cmp.Or(a.firstChunk-b.firstChunk, a.place-b.place) })
	var merged []cell.Column
	places := map[string]int{}
	for _, column := range all {
		if place, seen := places[column.Name]; seen {
			merged[place].Merge(&column.Profile)
		} else {
			places[column.Name], merged = len(merged), append(merged, column.Column)
		}
	}
	return merged
}

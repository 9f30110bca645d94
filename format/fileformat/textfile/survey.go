package textfile

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// surveyRows is the number of records profiled at a time.
const surveyRows = 1024

// findings is the result of a survey.
type findings struct {
	fields     []types.Field // with those that JSON objects add; a type is Unknown unless it was declared
	files      []cell.File
	rows       int64
	wrapperKey string
	// mayEndWithSums lists the files whose last row has only numbers.
	mayEndWithSums []*file
}

// survey profiles every cell of the files. Its workers add what they find after each chunk.
type survey struct {
	options *Options
	chunks  *chunker

	mu      sync.Mutex
	columns map[string]foundColumn
	notes   map[*file]*fileNotes
	// In JSON, matched is set by a key that names a field, and stranger is a key that names none.
	matched    bool
	stranger   string
	wrapperKey string
}

type foundColumn struct {
	types.Field
	firstChunk, place int // order the keys of JSON objects as the files do
}

func (c foundColumn) compare(other foundColumn) int {
	return cmp.Or(c.firstChunk-other.firstChunk, c.place-other.place)
}

// fileNotes holds what no single chunk of a file can judge.
type fileNotes struct {
	profiles map[string]*cell.Profile
	rows     int64
	last     lastRow
}

// lastRow is the last record of a chunk.
type lastRow struct {
	chunk, line int
	totals      error // if it is labelled as sums
	onlyNumbers bool  // it leaves the other columns empty
}

func runSurvey(ctx context.Context, files []*file, fields []types.Field, options *Options) (*findings, error) {
	s := &survey{options: options, columns: map[string]foundColumn{}, notes: map[*file]*fileNotes{}}
	s.chunks = newChunker(ctx, files, options, new(atomic.Int64))
	defer s.chunks.close()
	for place, field := range fields {
		s.columns[field.Name] = foundColumn{Field: field, firstChunk: -1, place: place}
	}
	for _, f := range files {
		s.notes[f] = &fileNotes{profiles: map[string]*cell.Profile{}}
	}
	workers := workersFor(files, options)
	if options.SampleRows > 0 { // so that the sample is the same each time
		workers = 1
	}
	if err := inParallel(workers, func() chunkWorker { return s.newSurveyor(fields) }); err != nil {
		return nil, err
	}
	return s.conclude(files)
}

func (s *survey) conclude(files []*file) (*findings, error) {
	if len(s.columns) > maxColumns {
		return nil, errTooManyColumns()
	}
	// Objects that have keys, but none of the declared columns, would load as rows of NULL.
	if s.stranger != "" && !s.matched && !s.options.growing {
		return nil, sqlerr.New(sqlerr.BadCopyFileFormat, "no key in file %q names a column to load", files[0].source.Name()).
			WithDetail("It has keys such as %q.", s.stranger).
			WithHint("If the rows are in an array under a key, name that with the option records.")
	}
	found := &findings{wrapperKey: s.wrapperKey}
	for _, column := range slices.SortedFunc(maps.Values(s.columns), foundColumn.compare) {
		found.fields = append(found.fields, column.Field)
	}
	for _, f := range files {
		notes := s.notes[f]
		if notes.last.totals != nil && s.options.SkipTotals == Detect {
			return nil, notes.last.totals
		}
		if notes.last.onlyNumbers {
			found.mayEndWithSums = append(found.mayEndWithSums, f)
		}
		profiles := make([]cell.Profile, len(found.fields))
		for i, field := range found.fields {
			profiles[i] = *cmp.Or(notes.profiles[field.Name], &profiles[i])
		}
		f.lastLine = notes.last.line
		found.files = append(found.files, cell.File{Conventions: f.conventions(s.options), Profiles: profiles})
		found.rows += notes.rows
	}
	return found, nil
}

// surveyor is one worker of a survey.
type surveyor struct {
	*survey
	table    *table
	splitter splitter
	found    []foundColumn // by the table's places
	chunk    chunk
	number   int // of the chunk

	// The rest is about the current chunk.
	profiles []cell.Profile
	rows     int64
	last     lastRow
}

func (s *survey) newSurveyor(fields []types.Field) *surveyor {
	w := &surveyor{survey: s, splitter: newSplitter(s.options), profiles: make([]cell.Profile, len(fields))}
	for place, field := range fields {
		w.found = append(w.found, foundColumn{Field: field, firstChunk: -1, place: place})
	}
	w.table = newTable(types.Names(fields), everyPlace(len(fields)), surveyRows)
	w.table.discover = s.options.Format == JSON && s.options.Columns == nil
	return w
}

func (w *surveyor) Claim() (number int, ok bool, err error) {
	w.number, ok, err = w.chunks.next(&w.chunk)
	return w.number, ok, err
}

func (w *surveyor) work() error {
	c, t := &w.chunk, w.table
	var reject func(int, error)
	if w.options.IgnoreErrors {
		reject = func(int, error) {} // a later pass counts them, with the rows whose values do not fit
	}
	clear(w.profiles)
	w.rows, w.last = 0, lastRow{}
	for c.pos < c.end && !w.sampled() {
		if err := nextRows(w.splitter, c, t, reject); err != nil {
			return err
		}
		for place := len(w.found); place < len(t.names); place++ {
			field := types.Field{Name: t.names[place], Type: w.options.DeclaredType(t.names[place])}
			w.found = append(w.found, foundColumn{Field: field, firstChunk: w.number, place: place})
			w.profiles = append(w.profiles, cell.Profile{})
		}
		if t.len() > 0 {
			w.profileRows()
		}
	}
	if w.sampled() && (c.pos < c.end || !c.last) {
		w.last = lastRow{chunk: w.number, line: -1}
		w.chunks.skipRest(c.file)
	}
	w.report()
	return nil
}

// sampled needs no lock, as a sample is taken by one worker.
func (w *surveyor) sampled() bool {
	return w.options.SampleRows > 0 && w.notes[w.chunk.file].rows+w.rows >= int64(w.options.SampleRows)
}

func (w *surveyor) profileRows() {
	c, t := &w.chunk, w.table
	for place, cells := range t.columns {
		declared := w.found[place].Type
		w.profiles[place].Add(c.data, cells[:t.len()], w.options.Format == JSON, declared != types.Unknown && !declared.HoldsText())
	}
	if w.number == 0 && w.rows == 0 && t.discover && w.options.Records == "" {
		w.noteWrapper()
	}
	w.rows += int64(t.len())
	if w.options.Format == CSV && w.options.Strictness == Lenient {
		start := int(t.starts[t.len()-1])
		w.last = lastRow{chunk: w.number, line: c.lineAt(start)}
		if w.options.SkipTotals != No && !w.options.growing {
			c.judgeLastRow(start, &w.last)
		}
	}
}

// noteWrapper looks in the first object for an array of objects.
func (w *surveyor) noteWrapper() {
	for place, cells := range w.table.columns {
		elements, isArray := bytes.CutPrefix(cells[0].Text(w.chunk.data), []byte("["))
		if cells[0].Form() == cell.Nested && isArray && bytes.HasPrefix(bytes.TrimSpace(elements), []byte("{")) {
			w.wrapperKey = w.table.names[place] // only this worker has the first chunk
			return
		}
	}
}

// report adds the chunk to the survey.
func (w *surveyor) report() {
	w.mu.Lock()
	defer w.mu.Unlock()
	notes := w.notes[w.chunk.file]
	for place, column := range w.found {
		earlier, seen := w.columns[column.Name]
		if !seen || column.compare(earlier) < 0 {
			w.columns[column.Name] = column
		}
		if notes.profiles[column.Name] == nil {
			notes.profiles[column.Name] = &cell.Profile{}
		}
		notes.profiles[column.Name].Merge(&w.profiles[place])
	}
	notes.rows += w.rows
	if w.last.line != 0 && w.last.chunk >= notes.last.chunk {
		notes.last = w.last
	}
	objects, isJSON := w.splitter.(*jsonSplitter)
	if isJSON {
		w.matched, w.stranger = w.matched || objects.matched, cmp.Or(w.stranger, objects.stranger)
	}
}

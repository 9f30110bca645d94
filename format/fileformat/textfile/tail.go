package textfile

import (
	"context"
	"slices"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// Tail is a pass over a followed file. It makes a chunk of the whole records that have come.
type Tail struct {
	*reading
	ctx      context.Context
	followed *Followed
	input    fileio.Follower
	held     *memory.Account

	file  *file        // the current one; nil until it has a first record
	event fileio.Event // that has not been dealt with
	ended bool
	count int
	place fileio.Place
}

// Place returns the place after the claimed morsel. It is the zero Place until some morsel has held anything.
func (t *Tail) Place() fileio.Place { return t.place }

// ReportRejects tells of the rows that have been left out since it was last called. Claiming a morsel calls it too.
func (t *Tail) ReportRejects() error {
	rejects := t.rejects
	if rejects.Count() == 0 || t.followed.Report == nil {
		return nil
	}
	t.rejects = &Rejects{}
	return t.followed.Report(rejects)
}

func (t *Tail) close() {
	t.input.Close()
	t.held.Release()
}

func (t *Tail) next(c *chunk) (number int, ok bool, err error) {
	if err := t.ReportRejects(); err != nil || t.ended {
		return t.count, false, err
	}
	c.file, c.data = t.file, c.data[:0]
	c.seal(0)
	if t.event == fileio.Quiet {
		t.event, err = readMore(t.ctx, t.input, t.held)
	}
	if err == nil && t.event != fileio.Quiet {
		err = t.fill(c, t.event != fileio.Grown)
	}
	if t.event == fileio.Replaced {
		t.file = nil
	}
	t.ended, t.event = t.event == fileio.Ended, fileio.Quiet
	t.count++
	return t.count - 1, err == nil, err
}

// fill moves the pending records into the chunk. At the end of a file that includes a last line without its line end.
func (t *Tail) fill(c *chunk, atEnd bool) error {
	options := &t.followed.options
	if t.file == nil {
		if err := t.startFile(atEnd); err != nil || t.file == nil {
			return err
		}
	}
	pending := t.input.Pending()
	end := len(pending)
	if !atEnd {
		end = t.file.wholeRecords(options, pending)
	}
	if end == 0 {
		return nil
	}
	c.file, c.line = t.file, int(t.input.Place().Lines)+1
	c.data = append(c.data[:0], pending[:end]...)
	if !isUTF8(options.Encoding) {
		var err error
		if c.data, err = options.Encoding.NewDecoder().Bytes(c.data); err != nil {
			return sqlerr.From(err)
		}
	}
	c.sealLast()
	t.input.Consume(end)
	t.place = t.input.Place()
	return nil
}

// startFile learns the layout of the current file from its first records, and passes over its header. It does nothing until there are some.
func (t *Tail) startFile(atEnd bool) error {
	r := t.followed
	resumed := t.input.Place().Offset > 0
	start, err := t.input.Start()
	if err != nil {
		return err
	}
	if !resumed {
		start = t.input.Pending()
	}
	sample, err := firstRecords(r.name, start, atEnd && !resumed, &r.options)
	if err != nil || sample == nil && !resumed {
		return err
	}
	if sample == nil { // the place is right below the header
		sample = fileio.InMemory(r.name, start)
	}
	t.file, err = r.adopt(t.ctx, sample)
	if err == nil && !resumed {
		t.input.Consume(t.file.startIn(start, &r.options))
	}
	return err
}

// adopt fits a file to the relation's columns, given its first records.
func (r *Followed) adopt(ctx context.Context, sample *fileio.Source) (*file, error) {
	f, err := sniff(sample, &r.options)
	if err != nil || r.options.Format == Lines {
		return f, err
	}
	if r.options.Format != JSON {
		columns := &Relation{options: r.options, fields: slices.Clone(r.fields)}
		if err := columns.placeColumns(f); err != nil {
			return nil, err
		}
		// A column that only a later file has is left out.
		for position, field := range f.fieldAt {
			if field >= len(r.fields) {
				f.fieldAt[position] = -1
			}
		}
	}
	// A bad row is for the pass to report, after the good ones before it.
	tolerant := r.options
	tolerant.IgnoreErrors, tolerant.Columns = true, r.fields
	found, err := runSurvey(ctx, []*file{f}, r.fields, &tolerant)
	if err != nil {
		return nil, err
	}
	_, spellings := cell.Settle(r.declared, found.files)
	f.spellings = spellings[0]
	for i, declared := range r.declared {
		if declared == types.Unknown {
			f.spellings[i].Type = types.Text
		}
	}
	return f, nil
}

package live

import (
	"iter"
	"math"
	"slices"

	"github.com/minidb/minidb/internal/memory"
	"github.com/minidb/minidb/internal/spill"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// ticket names a row on a shelf: its place in memory or, complemented, its place in the file.
type ticket = int32

// pageRows is how many rows are read from the file to get one. A key's rows lie together there.
const pageRows = 128

// shelf keeps rows for owners that hold their tickets. Rows are only ever added at the end, and a released one stays until
// tidy copies the others. So a row costs a constant amount of copying, and a few large vectors are all that the collector sees.
type shelf struct {
	columns  []types.Type
	memory   *vector.Batch
	coders   []*textCoder // for each column
	account  *memory.Account
	limit    int64 // bytes in memory beyond which rows go to the file
	tempDir  string
	rows     int // not released
	released int

	file   *spill.File // nil until it is needed
	pages  *spill.Batches
	reader *spill.Reader

	borrowed, copied *vector.Batch // the two kinds of result of fetch
	viewed           *vector.Batch
}

func newShelf(columns []types.Type, resources Resources) *shelf {
	s := &shelf{
		columns: columns, memory: vector.NewBatch(columns), borrowed: vector.NewBatch(columns), copied: vector.NewBatch(columns),
		viewed:  vector.NewBatch(columns),
		account: resources.Memory.Account("the rows that a live pattern holds"), limit: resources.HeldBytes, tempDir: resources.TempDir,
	}
	for range columns {
		s.coders = append(s.coders, &textCoder{})
	}
	return s
}

// codeTexts makes the shelf keep texts as codes where it can.
func (s *shelf) codeTexts() {
	for place, t := range s.columns {
		if t.Is(types.TextKind) {
			s.coders[place] = newTextCoder()
		}
	}
}

// add copies the listed rows of a batch, or all if the list is nil. Their tickets count up from the one that it returns.
func (s *shelf) add(batch *vector.Batch, rows []int32) (ticket, error) {
	if rows != nil {
		s.borrowed.Gather(batch, rows)
		batch = s.borrowed
	}
	first := ticket(s.memory.Len)
	s.rows += batch.Len
	return first, s.copyIn(batch)
}

// since returns the rows that have been added from a ticket on. They are valid until the shelf is next called.
func (s *shelf) since(first ticket) *vector.Batch {
	s.viewed.View(s.memory, int(first), s.memory.Len)
	return s.viewed
}

func (s *shelf) copyIn(rows *vector.Batch) error {
	if rows.Len == 0 {
		return nil
	}
	for place, values := range rows.Cols {
		column := s.memory.Cols[place]
		if coded := s.coders[place].code(values); coded != nil {
			column.Dict, values = coded.Dict, coded
		}
		if err := column.Append(values); err != nil {
			return err
		}
		if values.Dict != nil && values.Dict != s.coders[place].dict {
			// Someone else's dictionary would collect every text that was ever held.
			column.Flatten()
		}
	}
	s.memory.Len += rows.Len
	return nil
}

func (s *shelf) release(rows int) {
	s.rows -= rows
	s.released += rows
}

// fetch returns rows, which are valid until the shelf is next called.
func (s *shelf) fetch(tickets []ticket) (*vector.Batch, error) {
	if s.file == nil {
		s.borrowed.Gather(s.memory, tickets)
		return s.borrowed, nil
	}
	s.copied.Reset()
	var places []int32
	for len(tickets) > 0 {
		page, from := pageOf(tickets[0]), s.memory
		if page >= 0 {
			var err error
			if from, err = s.reader.Read(page); err != nil {
				return nil, err
			}
		}
		for places = places[:0]; len(tickets) > 0 && pageOf(tickets[0]) == page; tickets = tickets[1:] {
			places = append(places, placeInPage(tickets[0]))
		}
		if err := s.copied.AppendRows(from, places); err != nil {
			return nil, err
		}
	}
	return s.copied, nil
}

// pageOf returns -1 for a row in memory.
func pageOf(t ticket) int {
	if t >= 0 {
		return -1
	}
	return int(^t) / pageRows
}

func placeInPage(t ticket) int32 {
	if t >= 0 {
		return t
	}
	return ^t % pageRows
}

// tidy drops the released rows once they are the majority, and moves rows to the file when memory is full.
// Either gives rows new tickets, so it must be shown all that are in use, in the order in which they will be read.
// That means visiting so many owners, even those without a row.
func (s *shelf) tidy(tickets iter.Seq[*ticket], owners int) error {
	bytes := s.memory.Footprint()
	// While other statements have all the memory, a few rows at a time would not be worth the pass over all tickets.
	full := bytes > s.limit || !s.account.TryHold(bytes) && bytes > s.limit/8
	wasteful := s.released > s.rows && (full || s.released >= limits.garbageRows+owners)
	switch {
	case wasteful:
		return s.rebuild(tickets, full || s.file != nil)
	case full:
		return s.evict(tickets)
	}
	return nil
}

// rebuild copies the rows in use to new storage. If they may not fit, it checks as it goes.
func (s *shelf) rebuild(tickets iter.Seq[*ticket], careful bool) error {
	old := *s
	defer old.file.Close() //nolint:errcheck // nothing in it is needed any more
	s.memory, s.borrowed, s.copied = vector.NewBatch(s.columns), vector.NewBatch(s.columns), vector.NewBatch(s.columns)
	s.file, s.pages, s.reader, s.released = nil, nil, nil, 0
	if !careful {
		// It will probably fill up as far again.
		for _, column := range s.memory.Cols {
			column.Grow(min(old.memory.Len+old.memory.Len/4, 3*s.rows))
		}
	}
	var inMemory []*ticket
	return inGroups(tickets, vector.DefaultBatchRows, func(owners []*ticket, group []ticket) error {
		rows, err := old.fetch(group)
		if err != nil {
			return err
		}
		for i, owner := range owners {
			*owner = ticket(s.memory.Len + i)
		}
		if err := s.copyIn(rows); err != nil || !careful {
			return err
		}
		inMemory = append(inMemory, owners...)
		if s.memory.Footprint() <= s.limit/2 {
			return nil
		}
		moving := inMemory
		inMemory = inMemory[:0]
		return s.evict(slices.Values(moving))
	})
}

// evict moves the rows in memory to the file.
func (s *shelf) evict(tickets iter.Seq[*ticket]) (err error) {
	if s.file == nil {
		if s.file, err = spill.Create(s.tempDir); err != nil {
			return err
		}
		s.pages = s.file.NewBatches(s.columns)
		s.reader = s.pages.NewReader()
	}
	inMemory := func(yield func(*ticket) bool) {
		for owner := range tickets {
			if *owner >= 0 && !yield(owner) {
				return
			}
		}
	}
	err = inGroups(inMemory, pageRows, func(owners []*ticket, group []ticket) error {
		first := s.pages.Len() * pageRows
		if first > math.MaxInt32-pageRows {
			return sqlerr.New(sqlerr.ProgramLimitExceeded, "a live pattern cannot hold more than %d rows", math.MaxInt32/2)
		}
		for i, owner := range owners {
			*owner = ^ticket(first + i)
		}
		s.borrowed.Gather(s.memory, group)
		return s.pages.Write(s.borrowed)
	})
	s.memory, s.borrowed = vector.NewBatch(s.columns), vector.NewBatch(s.columns)
	s.account.Release()
	return err
}

// inGroups calls use with some tickets at a time, and with the places where their owners keep them.
func inGroups(tickets iter.Seq[*ticket], size int, use func(owners []*ticket, group []ticket) error) error {
	var owners []*ticket
	var group []ticket
	for owner := range tickets {
		owners, group = append(owners, owner), append(group, *owner)
		if len(group) < size {
			continue
		}
		if err := use(owners, group); err != nil {
			return err
		}
		owners, group = owners[:0], group[:0]
	}
	if len(group) == 0 {
		return nil
	}
	return use(owners, group)
}

func (s *shelf) close() {
	s.account.Release()
	_ = s.file.Close() // nothing in it is needed any more
}

package storage

import (
	"context"
	"fmt"
	"slices"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/storage/buffer"
	"github.com/minidb/minidb/storage/pager"
	"github.com/minidb/minidb/storage/table"
)

// Report is the outcome of a check.
type Report struct {
	Tables, Rows     int64
	Pages, FreePages int64 // of the file
	Problems         []error
}

// Check reads and verifies everything that is committed, and that no page has two uses.
// Pages that the pool holds are not read again, so it tells most about a database that was just opened.
func (db *DB) Check(ctx context.Context) (report Report, err error) {
	defer sqlerr.Recover(&err)
	if err := db.checkOpen(); err != nil {
		return report, err
	}
	s := db.main
	snapshot, extents, problems := s.beginCheck()
	defer s.snapshots.unpin(snapshot)
	report.Tables, report.Problems = int64(len(snapshot.tables)), problems
	for _, t := range snapshot.tables {
		verdict := t.Verify(ctx)
		if err := ctx.Err(); err != nil {
			return report, sqlerr.From(err)
		}
		report.Rows += verdict.Rows
		extents = append(extents, verdict.Extents...)
		for _, problem := range append(verdict.Problems, s.checkClaim(t, verdict)...) {
			report.Problems = append(report.Problems, blame(t.Def.Name, problem))
		}
	}
	total := pager.Set(extents).Pages()
	used := pager.NewSet(append(extents, pagesOf(snapshot)...))
	if shared := total - used.Pages(); shared > 0 {
		report.Problems = append(report.Problems, s.heap.Pager.Damaged("%d pages have more than one use.", shared))
	}
	size, err := s.heap.Pager.Size()
	report.Pages = max((size+buffer.PageSize-1)/buffer.PageSize, int64(used.End()))
	report.FreePages = report.Pages - int64(used.Pages())
	return report, err
}

// beginCheck pins the latest version, and returns the pages that hold no rows as of the same moment.
func (s *store) beginCheck() (snapshot *version, extents []pager.Extent, problems []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	extents = []pager.Extent{headerPage}
	if j := s.journal; j != nil {
		extents = append(extents, j.saved.ownExtents()...)
		problems = slices.Clone(j.flaws)
	}
	return s.snapshots.pinLatest(), extents, problems
}

// checkClaim compares a table's row groups with the pages that the catalog reserves for it.
func (s *store) checkClaim(t *table.Table, verdict table.Verdict) []error {
	if len(verdict.Problems) > 0 || slices.Equal(t.Rows().Pages(), pager.NewSet(slices.Clone(verdict.Extents))) {
		return nil
	}
	return []error{s.heap.Pager.Damaged("The catalog and the row groups disagree about their pages.")}
}

func blame(table string, problem error) error {
	blamed := *sqlerr.From(problem)
	blamed.Code, blamed.Message = sqlerr.DataCorrupted, fmt.Sprintf(`table "%s": %s`, table, blamed.Message)
	return &blamed
}

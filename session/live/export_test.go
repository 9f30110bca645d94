package live

import "testing"

// Strain makes every threshold tiny for one test, so that a few rows are enough to spill, tidy, sort and rewrite.
func Strain(t *testing.T) {
	usual := limits
	t.Cleanup(func() { limits = usual })
	limits = thresholds{
		heldShare: 1 << 40, garbageRows: 2, spareKeyBytes: 1, blockRows: 3, sharedRows: 3,
		eventRows: 2, searchRows: 2, journalBytes: 64, pieceBytes: 16, endBytes: 8,
	}
}

// RowsSearched returns how many rows the views' matchers have been handed.
func (v *Views) RowsSearched() (rows int64) {
	for _, c := range v.caches {
		for _, s := range c.tracker.shards {
			rows += s.handed
		}
	}
	return rows
}

// Tracker returns the tracker of the only view.
func (v *Views) Tracker() any {
	for _, c := range v.caches {
		return c.tracker
	}
	return nil
}

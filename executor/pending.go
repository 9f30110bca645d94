package executor

import (
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
)

// openSort opens a sort of which only the first limit rows will be read, or allRows.
func (r *run) openSort(node *plan.Sort, limit int64) (source, error) {
	return nil, sqlerr.Unsupported("ORDER BY")
}

func (r *run) openWindow(node *plan.Window) (source, error) {
	return nil, sqlerr.Unsupported("a window function")
}

func (r *run) openRecognize(node *plan.Recognize) (source, error) {
	return nil, sqlerr.Unsupported("row pattern recognition")
}

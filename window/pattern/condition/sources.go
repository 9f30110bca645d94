package condition

import (
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/rpr"
	"github.com/minidb/minidb/window/pattern/formula"
)

// This file serves those who read the formulas without a match to test them on.

// Test returns the form of the conjuncts of a variable that are not in its bitmap.
func (c *Conditions) Test(v rpr.Variable) formula.Test { return c.variables[v].test }

// SourceType returns the type of a source that some formula reads.
func (c *Conditions) SourceType(source int) types.Type { return c.lowered[source].Type() }

// Faults returns the rows for which computing a variable's bitmap raised an error, or nil.
func (b *Bitmaps) Faults(v rpr.Variable) vector.Bitmap { return b.faults[v] }

// LoadSources does as much of Load as Source needs.
func (h *History) LoadSources() error {
	h.space.Reset()
	return h.columns.loadSources()
}

// Source returns the values of a source in the block, and the rows for which computing it raised an error, or nil.
func (h *History) Source(source int) (values *vector.Vector, faults vector.Bitmap) {
	s := &h.columns.sources[source]
	return s.values, s.faults
}

package function

import (
	"context"
	"time"

	"github.com/minidb/minidb/internal/memory"
)

// Env is what a function may know of the statement that calls it.
type Env struct {
	Zone    *time.Location  // the timezone setting
	Now     time.Time       // when the transaction began
	Context context.Context // ends when the statement must stop; nil if it never does
	Memory  *memory.Budget  // nil for no limit
	// Claim, if set, answers Reserve. An expression's evaluator sets it, to try again with fewer rows after a refusal.
	Claim func(bytes int64) error
}

// Err returns an error once the statement must stop. A kernel that can spend long on one row asks every millisecond or so.
func (e *Env) Err() error {
	if e == nil || e.Context == nil {
		return nil
	}
	return e.Context.Err()
}

// Reserve must precede an allocation that can be much larger than a kernel's arguments.
// It takes the size that the whole result will then have.
func (e *Env) Reserve(bytes int64) error {
	if e == nil {
		return nil
	}
	if e.Claim != nil {
		return e.Claim(bytes)
	}
	return e.Memory.Check("a function's result", bytes)
}

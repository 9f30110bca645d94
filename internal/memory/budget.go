// Package memory accounts for the large allocations of queries. It is not supported API.
package memory

import (
	"sync/atomic"

	"github.com/minidb/minidb/internal/sqlerr"
)

// Budget is the memory that one statement may hold. It is safe for concurrent use. A nil Budget has no limit.
type Budget struct {
	limit      int64
	used, peak atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 {
	if b == nil {
		return 1 << 62
	}
	return b.limit
}

// Used returns the bytes that are charged now.
func (b *Budget) Used() int64 {
	if b == nil {
		return 0
	}
	return b.used.Load()
}

// Peak returns the most bytes that were charged at once.
func (b *Budget) Peak() int64 {
	if b == nil {
		return 0
	}
	return b.peak.Load()
}

func (b *Budget) charge(bytes int64) bool {
	if b == nil {
		return true
	}
	used := b.used.Add(bytes)
	if bytes > 0 && used > b.limit {
		b.used.Add(-bytes)
		return false
	}
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return true
}

// Account is one holder's share of a budget. It is not safe for concurrent use.
type Account struct {
	budget  *Budget
	purpose string
	held    int64
}

// Account opens an account. The purpose, such as "a hash join", completes the error for an exhausted budget.
func (b *Budget) Account(purpose string) *Account { return &Account{budget: b, purpose: purpose} }

// Held returns the bytes charged to the account.
func (a *Account) Held() int64 { return a.held }

// TryHold sets the account's charge to bytes, and reports whether the budget allowed it. A holder that can spill calls this.
func (a *Account) TryHold(bytes int64) bool {
	if !a.budget.charge(bytes - a.held) {
		return false
	}
	a.held = bytes
	return true
}

// Hold is TryHold for a holder that cannot do without the memory.
func (a *Account) Hold(bytes int64) error {
	if a.TryHold(bytes) {
		return nil
	}
	return sqlerr.New(sqlerr.OutOfMemory, "%s needs more memory than memory_limit allows", a.purpose).
		WithDetail("It asked for %d kB, and memory_limit is %d kB.", bytes>>10, a.budget.Limit()>>10).
		WithHint("Raise memory_limit.")
}

// Release returns everything that the account holds.
func (a *Account) Release() { a.TryHold(0) }

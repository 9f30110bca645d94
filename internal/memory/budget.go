// Package memory accounts for the large allocations of queries. It is not supported API.
//
// An operator charges what it holds to an Account. Accounts draw on the Budget of their statement,
// and budgets on the Pool of their database.
package memory

import (
	"sync"

	"github.com/minidb/minidb/internal/sqlerr"
)

const (
	unlimited = 1 << 62
	// allowance is what a statement may hold without asking the pool, so that small ones still run when a runaway has emptied it.
	allowance = 1 << 20
)

// Budget is the memory that one statement may hold. It is safe for concurrent use. A nil Budget has no limit.
type Budget struct {
	limit int64

	mutex      sync.Mutex
	pool       *Pool // nil if there is none, or after Close
	used, peak int64
}

// NewBudget returns a budget of limit bytes that shares them with no other.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 {
	if b == nil {
		return unlimited
	}
	return b.limit
}

// Used returns the bytes that are charged now.
func (b *Budget) Used() int64 {
	if b == nil {
		return 0
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.used
}

// Peak returns the most bytes that were charged at once.
func (b *Budget) Peak() int64 {
	if b == nil {
		return 0
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.peak
}

// Free returns how much more could be charged now, given what other statements hold.
func (b *Budget) Free() int64 {
	if b == nil {
		return unlimited
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return min(b.limit-b.used, b.pool.free()+max(allowance-b.used, 0))
}

// Check refuses an allocation that the budget has no room for. It charges nothing.
func (b *Budget) Check(purpose string, bytes int64) error {
	if bytes <= b.Free() {
		return nil
	}
	return b.refusal(purpose, bytes, bytes)
}

// Close gives the pool back whatever is still charged. Accounts may go on, within the budget's own limit.
func (b *Budget) Close() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.pool.charge(-drawn(b.used))
	b.pool = nil
}

// drawn returns how much of a budget's charge comes from the pool.
func drawn(used int64) int64 { return max(used-allowance, 0) }

func (b *Budget) charge(bytes int64) bool {
	if b == nil || bytes == 0 {
		return true
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	used := b.used + bytes
	if used > b.limit || !b.pool.charge(drawn(used)-drawn(b.used)) {
		return false
	}
	b.used, b.peak = used, max(b.peak, used)
	return true
}

// refusal names the limit that kept a holder from growing by more bytes, to total.
func (b *Budget) refusal(purpose string, total, more int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.pool == nil || b.used+more > b.limit && b.limit < b.pool.limit {
		return sqlerr.New(sqlerr.OutOfMemory, "%s needs more memory than memory_limit allows", purpose).
			WithDetail("It asked for %d kB, and memory_limit is %d kB.", total>>10, b.limit>>10).
			WithHint("Raise memory_limit.")
	}
	others := b.pool.used.Load() - drawn(b.used)
	return sqlerr.New(sqlerr.OutOfMemory, "%s needs more memory than total_memory_limit allows", purpose).
		WithDetail("It asked for %d kB, other statements hold %d kB, and total_memory_limit is %d kB.", total>>10, others>>10, b.pool.limit>>10).
		WithHint("Try again when fewer statements run, or open the database with a higher total_memory_limit and memory_limit.")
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
	return a.budget.refusal(a.purpose, bytes, bytes-a.held)
}

// Release returns everything that the account holds.
func (a *Account) Release() { a.TryHold(0) }

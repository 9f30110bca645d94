// Package rpr compiles row patterns and matches them. It knows no SQL. It is not supported API.
//
// There is one search: depth first, in the order of preference, so its first success is the match.
// It walks an automaton whose states are built on demand (automaton.go). What the conditions say of each row
// on its own arrives as bitmaps; whatever depends on the match so far is asked of a History.
//
// The shortcuts change the cost and never the answer. Each can be turned off:
//
//   - Guards (guards.go) mark, 64 rows at a time, where the rest of the pattern cannot match. Screens (screen.go) do the same for a test.
//   - Runs (runs.go) take all the rows of a quantified variable in one step.
//   - Memos (memo.go) remember failures and successes by state and row, which makes matching linear.
//   - Chains (chain.go) follow the first choice of a plain sequence without a stack, in a loop of their own (sweep.go).
package rpr

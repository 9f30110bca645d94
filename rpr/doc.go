// Package rpr compiles row patterns and matches them. It knows no SQL. It is not supported API.
//
// What the conditions say of each row on its own arrives as bitmaps. Whatever depends on the match so far is asked
// of a History (input.go).
//
// Compile turns a Pattern into a Program (program.go), whose steps EXPLAIN prints. One driver (matcher.go) makes
// an attempt at each start row, by one of two routes:
//
//   - The search (search.go) serves every pattern. It walks an automaton (automaton.go) depth first, in the order of
//     preference, so its first success is the match.
//   - The chain (chain.go) serves a plain sequence. It follows first choices without a stack, for many attempts at once
//     where it can (sweep.go), and leaves to the search each attempt that this does not decide.
//
// Four shortcuts spare the search most of its steps. Like the chain, they never change an answer and can be turned off.
//
//   - Runs (runs.go) take all the rows of a quantified variable in one step, and ask where the next step can begin.
//   - Guards (guards.go) mark, 64 rows at a time, where the rest of the pattern cannot match.
//   - Memos (memo.go) remember how the search from a state and a row ended.
//   - Sieves (sieve.go) rule out, for all attempts, the rows after which a later step would find none.
package rpr

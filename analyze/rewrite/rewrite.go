// Package rewrite improves a plan without changing its result. It is not supported API.
package rewrite

import (
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/plan"
)

// Options is what rewriting depends on.
type Options struct {
	Env *function.Env
	// Off lists the names of rules to leave out, or holds "all".
	Off []string
}

// Names lists the rules, in the order in which they run.
func Names() []string { return nil }

// Plan returns a better plan with the same columns. It takes root apart to make it.
func Plan(root plan.Node, options Options) plan.Node { return root }

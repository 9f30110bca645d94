package executor

import (
	"github.com/minidb/minidb/internal/eval"
	"github.com/minidb/minidb/internal/plan"
	"github.com/minidb/minidb/internal/sqlerr"
)

// run is the setting in which nodes open: the statement's options, and what enclosing nodes have bound. It never changes.
type run struct {
	*Options
	env   eval.Env
	scope *scope
}

type scope struct{}

func (*scope) close() {}

func newRun(options *Options, env eval.Env) *run { return &run{Options: options, env: env} }

// open makes a node's rows ready to be read. After an error nothing is left to close.
func (r *run) open(node plan.Node) (source, error) {
	return r.measure(node, func() (source, error) { return r.openOperator(node) })
}

func (r *run) openOperator(node plan.Node) (source, error) {
	switch node := node.(type) {
	case *plan.Sort:
		return r.openSort(node, allRows)
	case *plan.Window:
		return r.openWindow(node)
	case *plan.Recognize:
		return r.openRecognize(node)
	}
	return nil, sqlerr.Internal("cannot run %T", node)
}

// allRows is the limit of a reader that wants every row.
const allRows = -1

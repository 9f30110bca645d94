package command

import (
	"context"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/session/sysview"
)

// Remote is another engine that holds a session's tables and runs its queries.
type Remote interface {
	// Catalog returns the meaning of names for one statement.
	Catalog(ctx context.Context) analyze.Catalog
	// Relations lists the tables and views.
	Relations(ctx context.Context) ([]sysview.RelationInfo, error)
	// Run starts a query that was analyzed against Catalog. It gives no Rows if it only shows the query.
	Run(ctx context.Context, query plan.Node, env *function.Env) (Rows, error)
}

func (c *Command) runRemotely(statement ast.Statement) (Outcome, error) {
	query, ok := statement.(*ast.Query)
	if !ok {
		return Outcome{}, sqlerr.New(sqlerr.FeatureNotSupported, "only queries can run on another engine").At(statement.Pos()).
			WithHint("Create and change its tables with its own client.")
	}
	if query.Locking != nil {
		return Outcome{}, sqlerr.Unsupported("FOR UPDATE on another engine").At(query.Locking.Pos())
	}
	node, err := analyze.Query(query, c.analysis())
	if err != nil {
		return Outcome{}, err
	}
	fields := fieldsOf(node.Columns())
	rows, err := c.client.Remote.Run(c.Context, node, c.env)
	if rows == nil {
		return Outcome{}, err
	}
	return Outcome{Verb: "SELECT", Counted: true, Fields: fields, Rows: rows, Streaming: true}, nil
}

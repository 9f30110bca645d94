package trino

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http/httptrace"
	"net/url"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
	"github.com/minidb/minidb/session/command"
)

const connectTimeout = 5 * time.Second

// Client is a connection to a Trino cluster.
type Client struct {
	// PrintTo, if set, gets each translated query, which is then not run.
	PrintTo io.Writer

	db     *sql.DB
	schema string
}

// Connect prepares for queries to the cluster at a URL such as http://user@host:8080?catalog=hive&schema=web.
// The password may be empty; the driver sends one only over HTTPS. Nothing is sent yet.
func Connect(address, password string) (*Client, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" {
		// The address may hold a password, so it is not repeated.
		return nil, errors.New("the address of Trino must look like http://user@host:port?catalog=NAME&schema=NAME")
	}
	if password != "" {
		parsed.User = url.UserPassword(parsed.User.Username(), password)
	}
	config, err := client.ParseDSN(parsed.String())
	if err != nil {
		return nil, err
	}
	if config.Catalog == "" || config.Schema == "" || parsed.User.Username() == "" {
		return nil, errors.New("the address of Trino must name a user, a catalog and a schema: http://user@host:port?catalog=NAME&schema=NAME")
	}
	config.Source, config.TimeZone = "minidb", "UTC"
	// A busy server may ask for many short waits. The driver's limit of time, two minutes, ends them.
	config.RequestRetryMaxAttempts = cmp.Or(config.RequestRetryMaxAttempts, new(math.MaxInt32))
	connector, err := client.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return &Client{db: sql.OpenDB(connector), schema: config.Schema}, nil
}

// Close releases the connection.
func (c *Client) Close() error { return c.db.Close() }

// Catalog returns Trino's tables, as one statement sees them.
func (c *Client) Catalog(ctx context.Context) analyze.Catalog {
	return &catalog{ctx: ctx, client: c, tables: map[[2]string]*analyze.Table{}}
}

// Run translates a query and starts it. When ctx ends, or the rows are closed early, it is cancelled on Trino.
func (c *Client) Run(ctx context.Context, query plan.Node, env *function.Env) (command.Rows, error) {
	if c.PrintTo != nil {
		// What is printed must give the whole result by itself.
		text, err := translate(query, env)
		if err == nil {
			_, err = fmt.Fprintf(c.PrintTo, "%s;\n", text)
		}
		return nil, err
	}
	resultTypes := typesOf(query.Columns())
	remote, results, err := splitOff(simplify(query, env))
	if err != nil {
		return nil, err
	}
	sent := remote.Columns()
	finish, err := eval.CompileList(results, sent, &eval.Env{Context: ctx, Functions: env, Memory: env.Memory})
	if err != nil {
		return nil, err
	}
	text, err := translate(remote, env)
	if err != nil {
		return nil, err
	}
	source, err := c.query(ctx, text)
	if err != nil {
		return nil, err
	}
	return newRows(ctx, source, typesOf(sent), finish, resultTypes), nil
}

func typesOf(columns []plan.Column) []types.Type {
	return mapSlice(columns, func(c plan.Column) types.Type { return c.Type })
}

// query starts a query. The driver's patience is meant for a server that is busy, so one that cannot be reached gets less.
func (c *Client) query(ctx context.Context, text string) (*sql.Rows, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	unreachable := time.AfterFunc(connectTimeout, func() {
		giveUp(sqlerr.New(sqlerr.ConnectionFailure, "could not connect to Trino within %v", connectTimeout).
			WithHint("Check the address, and that the server is running."))
	})
	defer unreachable.Stop()
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { unreachable.Stop() }}
	source, err := c.db.QueryContext(httptrace.WithClientTrace(ctx, trace), text)
	if err != nil {
		return nil, failure(ctx, err)
	}
	return source, nil
}

// texts runs a query whose columns are all text.
func (c *Client) texts(ctx context.Context, query string) ([][]string, error) {
	source, err := c.query(ctx, query)
	if err != nil {
		return nil, err
	}
	names, err := source.Columns()
	var rows [][]string
	for err == nil && source.Next() {
		row := make([]string, len(names))
		rows, err = append(rows, row), source.Scan(addresses(row)...)
	}
	if err := cmp.Or(err, source.Err(), source.Close()); err != nil {
		return nil, failure(ctx, err)
	}
	return rows, nil
}

func addresses[T any](row []T) []any {
	pointers := make([]any, len(row))
	for i := range row {
		pointers[i] = &row[i]
	}
	return pointers
}

// codes gives the SQLSTATE for the names of Trino's errors.
var codes = map[string]sqlerr.Code{
	"DIVISION_BY_ZERO": sqlerr.DivisionByZero, "NUMERIC_VALUE_OUT_OF_RANGE": sqlerr.NumericValueOutOfRange,
	"INVALID_CAST_ARGUMENT": sqlerr.InvalidTextRepresentation, "INVALID_FUNCTION_ARGUMENT": sqlerr.InvalidParameterValue,
	"SUBQUERY_MULTIPLE_ROWS": sqlerr.CardinalityViolation, "NOT_SUPPORTED": sqlerr.FeatureNotSupported,
	"UNSUPPORTED_SUBQUERY": sqlerr.FeatureNotSupported, "PERMISSION_DENIED": sqlerr.InsufficientPrivilege,
	"CATALOG_NOT_FOUND": sqlerr.UndefinedObject, "SCHEMA_NOT_FOUND": sqlerr.InvalidSchemaName, "TABLE_NOT_FOUND": sqlerr.UndefinedTable,
	"GENERIC_USER_ERROR": sqlerr.DataException,
}

func failure(ctx context.Context, err error) error {
	reported, isReported := errors.AsType[*client.ErrTrino](err)
	switch {
	case ctx.Err() != nil:
		return sqlerr.From(context.Cause(ctx))
	case errors.Is(err, client.ErrQueryCancelled):
		return sqlerr.New(sqlerr.QueryCanceled, "the query was cancelled on Trino")
	case isReported && reported.ErrorType == "INSUFFICIENT_RESOURCES":
		return sqlerr.New(sqlerr.InsufficientResources, "Trino: %s", reported.Message)
	case isReported:
		return sqlerr.New(cmp.Or(codes[reported.ErrorName], sqlerr.SystemError), "Trino: %s", reported.Message)
	}
	return sqlerr.New(sqlerr.ConnectionFailure, "could not query Trino: %w", err)
}

package server

import (
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
)

// maxPortals bounds the results that one client can keep open, each with its workers and memory.
const maxPortals = 1000

// simpleQuery runs the statements of a Query message. Several form one transaction, unless they say otherwise.
func (c *client) simpleQuery(sql string) error {
	c.source = sql
	c.closePortal("")
	statements, err := c.session.Parse(sql)
	if err != nil {
		return err
	}
	if len(statements) == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	var tag string
	for i, statement := range statements {
		if i > 0 {
			c.complete(tag)
		}
		if len(statements) > 1 {
			c.session.BeginImplicit()
		}
		tag, err = c.simpleStatement(statement)
		if err != nil {
			return err
		}
	}
	// The last statement is reported complete only once it is durable.
	if err := c.session.EndImplicit(); err != nil || len(statements) == 0 {
		return err
	}
	c.complete(tag)
	return nil
}

func (c *client) simpleStatement(statement *session.Statement) (tag string, err error) {
	p := &portal{activity: c.newActivity()}
	defer p.close()
	err = c.during(p.activity, func() error {
		if err := c.run(p, statement); err != nil {
			return err
		}
		if p.result.ReturnsRows {
			c.send(rowDescription(p.result.Fields, nil))
		}
		_, err := c.sendRows(p, 0)
		tag = p.result.Tag()
		return err
	})
	return tag, err
}

func (c *client) complete(tag string) { c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)}) }

func (c *client) parse(message *pgproto3.Parse) error {
	c.source = message.Query
	statements, err := c.session.Parse(message.Query)
	if err != nil {
		return err
	}
	statement := &session.Statement{}
	if len(statements) > 1 {
		return sqlerr.New(sqlerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
	} else if len(statements) == 1 {
		statement = statements[0]
	}
	for i, oid := range message.ParameterOIDs {
		declared, known := pgwire.TypeOf(oid)
		if !known {
			return sqlerr.New(sqlerr.FeatureNotSupported, "the type of parameter $%d, with OID %d, is not supported", i+1, oid)
		}
		statement.ParamTypes = append(statement.ParamTypes, declared)
	}
	a := c.newActivity()
	defer a.cancel()
	return c.during(a, func() error {
		prepared, err := c.session.Prepare(a.ctx, message.Name, statement)
		if err != nil {
			return err
		}
		for i, oid := range message.ParameterOIDs {
			if statement.ParamTypes[i] != types.Unknown {
				prepared.ParamOIDs[i] = oid
			}
		}
		c.send(&pgproto3.ParseComplete{})
		return nil
	})
}

func (c *client) bind(message *pgproto3.Bind) error {
	c.source = ""
	prepared, err := c.session.Prepared(message.PreparedStatement)
	if err != nil {
		return err
	}
	if c.session.Status() == session.Failed && !prepared.Statement.LeavesFailure() {
		return session.ErrAborted
	}
	// A portal belongs to a transaction, so this is where one begins.
	c.session.BeginImplicit()
	if message.DestinationPortal == "" {
		c.closePortal("")
	}
	if c.livePortal(message.DestinationPortal) != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor %q already exists", message.DestinationPortal)
	}
	if len(c.portals) >= maxPortals {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a transaction can have at most %d portals open", maxPortals)
	}
	params, err := c.decodeParams(prepared, message)
	if err != nil {
		return err
	}
	formats := formatCodes(slices.Clone(message.ResultFormatCodes))
	if err := formats.check(len(prepared.Fields), "result"); err != nil && prepared.ReturnsRows {
		return err
	}
	c.portals[message.DestinationPortal] = &portal{
		activity: c.newActivity(), span: c.session.Span(), prepared: prepared, params: params, formats: formats,
	}
	c.send(&pgproto3.BindComplete{})
	return nil
}

func (c *client) decodeParams(prepared *session.Prepared, message *pgproto3.Bind) ([]vector.Value, error) {
	if len(message.Parameters) != len(prepared.Params) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "bind message supplies %d parameters, but prepared statement %q requires %d",
			len(message.Parameters), message.PreparedStatement, len(prepared.Params))
	}
	formats := formatCodes(message.ParameterFormatCodes)
	if err := formats.check(len(message.Parameters), "parameter"); err != nil {
		return nil, err
	}
	zone := c.session.Settings().Zone
	params := make([]vector.Value, len(message.Parameters))
	for i, data := range message.Parameters {
		var err error
		params[i], err = pgwire.Decode(prepared.ParamOIDs[i], data, formats.isBinary(i), zone)
		if err != nil {
			return nil, sqlerr.From(err).WithDetail("The value is that of parameter $%d.", i+1)
		}
	}
	return params, nil
}

func (c *client) describe(message *pgproto3.Describe) error {
	if message.ObjectType == 'P' {
		return c.describePortal(message.Name)
	}
	prepared, err := c.session.Prepared(message.Name)
	if err != nil {
		return err
	}
	if prepared.ReturnsRows && c.session.Status() == session.Failed {
		return session.ErrAborted
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: prepared.ParamOIDs})
	return c.describeRows(prepared.Description, nil)
}

// describePortal also describes a cursor that DECLARE has made, which is how psycopg learns its columns.
func (c *client) describePortal(name string) error {
	if p := c.livePortal(name); p != nil {
		return c.describeRows(p.prepared.Description, p.formats)
	}
	if fields, exists := c.session.CursorFields(name); exists {
		return c.describeRows(session.Description{Fields: fields, ReturnsRows: true}, nil)
	}
	return noSuchPortal(name)
}

func (c *client) describeRows(description session.Description, formats formatCodes) error {
	switch {
	case !description.ReturnsRows:
		c.send(&pgproto3.NoData{})
	case c.session.Status() == session.Failed:
		return session.ErrAborted
	default:
		c.send(rowDescription(description.Fields, formats))
	}
	return nil
}

func (c *client) execute(message *pgproto3.Execute) error {
	p := c.livePortal(message.Portal)
	if p == nil {
		return noSuchPortal(message.Portal)
	}
	statement := p.prepared.Statement
	c.source = statement.Source
	if statement.IsEmpty() {
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	// A COPY reads further messages, which overwrite this one.
	name, limit := message.Portal, int64(message.MaxRows)
	err := c.during(p.activity, func() error { return c.advance(p, limit) })
	if err != nil {
		c.closePortal(name)
	}
	return err
}

// advance runs a portal's statement if it has not run, and sends at most limit rows, or all if limit is zero.
func (c *client) advance(p *portal, limit int64) error {
	switch {
	case p.result == nil:
		if err := c.run(p, p.prepared.Statement); err != nil {
			return err
		}
		if err := p.prepared.Check(p.result); err != nil {
			return err
		}
	case c.session.Status() == session.Failed:
		return session.ErrAborted
	case !p.result.ReturnsRows:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "portal cannot be run again")
	}
	sent, err := c.sendRows(p, limit)
	switch {
	case err != nil:
		return err
	case limit > 0 && sent == limit:
		c.send(&pgproto3.PortalSuspended{})
	case p.result.ReturnsRows:
		c.complete(p.result.TagFor(sent))
	default:
		c.complete(p.result.Tag())
	}
	return nil
}

func (c *client) release(message *pgproto3.Close) {
	if message.ObjectType == 'P' {
		c.closePortal(message.Name)
		c.session.CloseCursor(message.Name)
	} else {
		c.session.Deallocate(message.Name)
	}
	c.send(&pgproto3.CloseComplete{})
}

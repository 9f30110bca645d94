package server

import (
	"encoding/binary"
	"math"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
)

// portal is a statement with its parameters and, once it has run, the rows that are yet to be sent.
type portal struct {
	*activity
	span     *session.Span // that it was bound in
	prepared *session.Prepared
	params   []vector.Value
	formats  formatCodes

	result  *session.Result
	encoder *pgwire.RowEncoder
	batch   *vector.Batch
	row     int
}

func (p *portal) close() {
	if p.result != nil {
		p.result.Close()
	}
	p.cancel()
}

// livePortal returns the portal of a name, or nil if there is none or its part of the transaction is over.
func (c *client) livePortal(name string) *portal {
	if p := c.portals[name]; p != nil && !p.span.Ended() {
		return p
	}
	c.closePortal(name)
	return nil
}

func noSuchPortal(name string) error {
	return sqlerr.New(sqlerr.InvalidCursorName, "portal %q does not exist", name)
}

func (c *client) closePortal(name string) {
	if p := c.portals[name]; p != nil {
		p.close()
		delete(c.portals, name)
	}
}

func (c *client) closePortals() {
	for name := range c.portals {
		c.closePortal(name)
	}
}

// run starts a portal's statement.
func (c *client) run(p *portal, statement *session.Statement) error {
	result, err := c.session.Execute(p.ctx, statement, p.params)
	c.endCopy(err == nil)
	if err != nil {
		return err
	}
	p.result, p.encoder = result, pgwire.NewRowEncoder(result.Fields, p.formats.isBinary, result.Zone)
	return nil
}

// sendRows sends at most limit rows, or all if limit is zero.
func (c *client) sendRows(p *portal, limit int64) (sent int64, err error) {
	for limit == 0 || sent < limit {
		if p.batch == nil || p.row == p.batch.Len {
			p.row = 0
			if p.result.Endless {
				// The next rows may be long in coming.
				if err := c.flush(); err != nil {
					return sent, err
				}
			}
			p.batch, err = p.result.Next()
			if p.batch == nil {
				return sent, err
			}
			continue
		}
		if err := c.sendRow(p); err != nil {
			return sent, err
		}
		p.row++
		sent++
	}
	return sent, nil
}

// sendRow writes a DataRow straight into the output, since building the message would copy every value twice.
func (c *client) sendRow(p *portal) error {
	start := len(c.out)
	c.out = p.encoder.Append(append(c.out, 'D', 0, 0, 0, 0), p.batch, p.row)
	length := len(c.out) - start - 1
	if length > math.MaxInt32 {
		c.out = c.out[:start]
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "row of %d bytes is too large to send", length)
	}
	binary.BigEndian.PutUint32(c.out[start+1:], uint32(length))
	return c.flushIfFull()
}

func rowDescription(fields []types.Field, formats formatCodes) *pgproto3.RowDescription {
	description := &pgproto3.RowDescription{Fields: make([]pgproto3.FieldDescription, len(fields))}
	for i, field := range fields {
		info := pgwire.Describe(field.Type)
		description.Fields[i] = pgproto3.FieldDescription{
			Name: []byte(field.Name), DataTypeOID: info.OID, DataTypeSize: info.Size,
			TypeModifier: pgwire.Modifier(field.Type), Format: formats.code(i),
		}
	}
	return description
}

// formatCodes tell which values are text and which binary: none means all text, and one stands for all.
type formatCodes []int16

func (f formatCodes) code(i int) int16 {
	if len(f) == 0 {
		return pgproto3.TextFormat
	}
	return f[min(i, len(f)-1)]
}

func (f formatCodes) isBinary(i int) bool { return f.code(i) == pgproto3.BinaryFormat }

func (f formatCodes) check(values int, what string) error {
	if len(f) > 1 && len(f) != values {
		return sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d %s formats for %d values", len(f), what, values)
	}
	for _, code := range f {
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return nil
}

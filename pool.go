package minidb

import (
	"context"
	"database/sql/driver"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/session"
)

var (
	_ driver.Validator       = (*conn)(nil)
	_ driver.SessionResetter = (*conn)(nil)

	errAbandoned = sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress").
			WithDetail("One that began with BEGIN was rolled back when its connection returned to the pool.").
			WithHint("Use sql.DB.Begin, or run all of a transaction on one sql.Conn.")
)

// IsValid is called as the connection returns to the pool. A transaction that is still open must end here:
// it would keep other writers waiting, and take in the statements of the connection's next user.
func (c *conn) IsValid() bool {
	if c.session.Status() != session.Idle {
		c.connector.abandoned.Store(true)
		if err := (transaction{c}).Rollback(); err != nil {
			return false
		}
	}
	return !c.connector.closed.Load()
}

// ResetSession is called before the connection is used again. Its settings and temporary tables stay.
func (c *conn) ResetSession(context.Context) error {
	if !c.IsValid() {
		return driver.ErrBadConn
	}
	return nil
}

// checkAbandoned fails the COMMIT or ROLLBACK that comes for a transaction which the pool has ended.
// By itself that is only a warning, and db.Exec("BEGIN") ... db.Exec("ROLLBACK") would seem to have worked.
func (c *conn) checkAbandoned(statement *session.Statement) error {
	if statement.EndsTransaction() && c.session.Status() == session.Idle && c.connector.abandoned.Swap(false) {
		return errAbandoned
	}
	return nil
}

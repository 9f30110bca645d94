package command

import (
	"slices"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)

// There is one lock, the turn as the writer. LOCK TABLE and FOR UPDATE take it before reading,
// so that the transaction waits for other writers, where it would otherwise fail with 40001 after them.

// lock makes the transaction the writer.
func (c *Command) lock(verb string, noWait bool) error {
	if !noWait || c.Settings.TransactionReadOnly {
		return c.becomeWriter(verb)
	}
	err := c.Tx.Lock(c.Context, time.Nanosecond)
	if err != nil && sqlerr.From(err).Code == sqlerr.LockNotAvailable {
		return sqlerr.New(sqlerr.LockNotAvailable, "could not obtain lock").WithDetail("Another transaction is writing.")
	}
	return err
}

func (c *Command) lockTables(lock *ast.Lock) error {
	permanent := func(name ast.ObjectName) bool { return !c.find(name.Schema.Name, name.Name.Name).temporary() }
	if !lock.ReadOnly && slices.ContainsFunc(lock.Tables, permanent) {
		if err := c.lock("LOCK TABLE", lock.NoWait); err != nil {
			return err
		}
	}
	for _, name := range lock.Tables {
		if !c.find(name.Schema.Name, name.Name.Name).exists() {
			return c.undefined("relation", name)
		}
	}
	return nil
}

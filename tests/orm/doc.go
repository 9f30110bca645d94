// Package orm tests minidb under GORM and sqlx. It is a module of its own, so that they stay out of minidb's go.mod.
package orm

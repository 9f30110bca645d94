// Package interop checks minidb's file formats against DuckDB, and times both on one CSV file.
package interop

// Package differential holds the test that runs random queries on minidb and on PostgreSQL 18, and compares them.
// It is not supported API.
//
// The test is skipped unless MINIDB_POSTGRES is the URL of a server where it may create a database.
// scripts/test-differential starts one. The queries come from testdata/grammar.txt.
package differential

// Package live runs a row pattern over rows as they arrive, for live views and for followed files. It is not supported API.
//
// A row passes three stations. It is pending until the watermark shows that no row can sort before it. It is then
// settled, and joins the rows that its key holds. It is let go when the matcher says that no attempt needs it.
// A tracker moves rows through these stations. Its shards hold the keys, and hand the matcher only those that have
// a new row or whose deadline has come.
//
// For a live view the tracker is a cache. What lasts is in three hidden tables, which are written by the transaction
// that inserted the rows: the matches, the late rows, and a journal from which the tracker can be rebuilt.
// So a rollback or a crash needs no work of its own.
package live

package sysview

import (
	"slices"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/shmem"
	"github.com/minidb/minidb/storage/catalog"
)

var poolRelations = []*definition{
	{"pg_shmem_allocations_numa", slices.Concat(
		columns(types.Text, "name"), columns(types.Int4, "numa_node"), columns(types.Int8, "size"),
	), allocationRows},
	{"pg_buffercache", slices.Concat(
		columns(types.Int4, "bufferid"), columns(types.Text, "relname"), oids("relfilenode"), columns(types.Int8, "relblocknumber"),
		columns(types.Int4, "partition", "numa_node"), columns(types.Bool, "isdirty"),
		columns(types.Int2, "usagecount"), columns(types.Int4, "pinning_backends"),
	), bufferRows},
	{"pg_buffercache_partitions", slices.Concat(
		columns(types.Int4, "partition", "numa_node", "buffers", "free"), columns(types.Int8, "hits", "misses", "evictions", "writes"),
	), partitionRows},
}

// EvictAllName is the function that empties the buffer pool.
const EvictAllName = "pg_buffercache_evict_all"

var evictAll = &definition{EvictAllName, columns(types.Int4, "buffers_evicted", "buffers_flushed", "buffers_skipped"),
	func(s *Source, emit emitter) error {
		evicted, err := s.Pool.EvictAll()
		emit(number(evicted.Evicted), number(evicted.Flushed), number(evicted.Skipped))
		return err
	}}

func node(n int) vector.Value { return when(n != shmem.NoNode, number(n)) }

func allocationRows(s *Source, emit emitter) error {
	allocations, err := s.Pool.Allocations()
	for _, allocation := range allocations {
		emit(text(allocation.Name), node(allocation.Node), number(allocation.Size))
	}
	return err
}

func bufferRows(s *Source, emit emitter) error {
	names := map[catalog.TableID]string{}
	for _, table := range s.Tx.Tables() {
		names[table.ID] = table.Name
	}
	pages, err := s.Pool.Contents()
	for _, page := range pages {
		owner := catalog.TableID(page.Owner)
		name, known := names[owner]
		emit(number(page.Buffer+1), when(known, text(name)), when(known, number(tableOID(owner))), number(page.Page),
			number(page.Partition), node(page.Node), boolean(page.Dirty), number(page.Usage), number(page.Pins))
	}
	return err
}

func partitionRows(s *Source, emit emitter) error {
	for i, p := range s.Pool.Stats() {
		emit(number(i), node(p.Node), number(p.Buffers), number(p.Free), number(p.Hits), number(p.Misses), number(p.Evictions), number(p.Writes))
	}
	return nil
}

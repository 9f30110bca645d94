package executor

import (
	"errors"
	"slices"

	"github.com/minidb/minidb/executor/arrange"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/shortcut"
	"github.com/minidb/minidb/internal/value/order"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

var (
	knownOrder   = shortcut.Register("known_order")
	checkedOrder = shortcut.Register("checked_order")
	keyClusters  = shortcut.Register("key_clusters")
)

// orderLabel names the detail that tells how a node got its input in order.
const orderLabel = "Order"

// isInOrder reports whether a node's input is sorted by keys. If mayRead is set it may read the keys of a table to find out.
func (r *run) isInOrder(node, input plan.Node, keys []plan.SortKey, mayRead bool) (bool, error) {
	if len(keys) == 0 {
		return true, nil
	}
	origin, keys := traceOrder(input, keys)
	if !r.Disabled.Has(knownOrder) && emitsInOrder(origin, keys) {
		r.note(node, orderLabel, "known")
		return true, nil
	}
	scan, isScan := origin.(*plan.Scan)
	if !isScan || !mayRead || r.Disabled.Has(checkedOrder) {
		return false, nil
	}
	// Only a table is cheap to read twice, and sorting a small one costs no more.
	if _, isTable := scan.Relation.(rowsource.OrderedRelation); !isTable || scan.Relation.EstimateRows() <= int64(batchesPerBlock*r.BatchRows) {
		return false, nil
	}
	inOrder, err := r.checkOrder(scan, keys)
	if inOrder {
		r.note(node, orderLabel, "checked")
	}
	return inOrder, err
}

// traceOrder goes down through nodes that keep the order of their input, and returns the keys as the last one knows them.
func traceOrder(node plan.Node, keys []plan.SortKey) (plan.Node, []plan.SortKey) {
	for {
		switch n := node.(type) {
		case *plan.Filter:
			node = n.Input
		case *plan.Limit:
			node = n.Input
		case *plan.Project:
			renamed := slices.Clone(keys)
			for i, key := range keys {
				ref, ok := n.Exprs[placeOf(key.Column, n.Output)].(*plan.ColumnRef)
				if !ok || placeOf(ref.Column, n.Input.Columns()) < 0 {
					return node, keys
				}
				renamed[i].Column = ref.Column
			}
			node, keys = n.Input, renamed
		default:
			return node, keys
		}
	}
}

func emitsInOrder(node plan.Node, keys []plan.SortKey) bool {
	var emitted []plan.SortKey
	switch n := node.(type) {
	case *plan.Scan:
		table, ok := n.Relation.(rowsource.OrderedRelation)
		fields := make([]rowsource.FieldOrder, len(keys))
		for i, key := range keys {
			fields[i] = rowsource.FieldOrder{Field: n.Fields[placeOf(key.Column, n.Output)], Direction: key.Direction}
		}
		return ok && table.OrderedBy(fields)
	case *plan.Sort:
		emitted = n.Keys
	case *plan.Window:
		emitted = partitioningKeys(n.Partitioning)
	case *plan.Recognize:
		// Matches may overlap, so only the window form keeps the order within a partition.
		emitted = partitioningKeys(n.Partitioning)
		if n.Output != plan.WindowRows {
			emitted = emitted[:len(n.PartitionBy)]
		}
	}
	return len(keys) <= len(emitted) && slices.EqualFunc(keys, emitted[:len(keys)], func(a, b plan.SortKey) bool {
		return a.Column.ID == b.Column.ID && a.Direction == b.Direction
	})
}

// checkOrder reads the keys of a scan, as far as the first row that is out of order.
func (r *run) checkOrder(scan *plan.Scan, keys []plan.SortKey) (bool, error) {
	keysOnly := *scan
	keysOnly.Output, keysOnly.Fields = nil, nil
	for i, column := range scan.Output {
		if slices.ContainsFunc(keys, func(key plan.SortKey) bool { return key.Column.ID == column.ID }) {
			keysOnly.Output, keysOnly.Fields = append(keysOnly.Output, column), append(keysOnly.Fields, scan.Fields[i])
		}
	}
	src, err := r.open(&keysOnly)
	if err != nil {
		return false, err
	}
	check := arrange.OrderCheck{Keys: orderKeys(keys, keysOnly.Output)}
	_, err = consume(r, src, func(*eval.Env) (sinkFunc, error) {
		var scratch order.Runs
		return func(morsel int, batch *vector.Batch) error { return check.Add(morsel, batch, &scratch) }, nil
	})
	if errors.Is(err, arrange.ErrOutOfOrder) {
		return false, src.close()
	}
	err = errors.Join(err, src.close())
	return err == nil, err
}

// partitioningKeys returns the order in which windows and patterns take their rows, and so emit their partitions.
func partitioningKeys(p plan.Partitioning) []plan.SortKey {
	keys := make([]plan.SortKey, len(p.PartitionBy))
	for i, column := range p.PartitionBy {
		keys[i].Column = column
	}
	return append(keys, p.OrderBy...)
}

func orderKeys(keys []plan.SortKey, columns []plan.Column) []order.Key {
	result := make([]order.Key, len(keys))
	for i, key := range keys {
		result[i] = order.Key{Column: placeOf(key.Column, columns), Direction: order.Direction(key.Direction)}
	}
	return result
}

// rowsBelow guesses the rows of a node as those of the largest relation that it reads.
func rowsBelow(node plan.Node) (rows int64) {
	const unknown = 1 << 20
	plan.Walk(node, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Scan:
			rows = max(rows, n.Relation.EstimateRows())
		case *plan.Expand, *plan.CommonScan, *plan.Recursion:
			rows = max(rows, unknown)
		}
	})
	return rows
}

package parquetfile

import (
	"math"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// column is a column at the top of a file's schema. A list of scalars is read as an array,
// and any other nesting as json.
type column struct {
	name    string
	node    *parquet.Column
	sqlType types.Type        // of the values as they are decoded
	noted   types.Kind        // that a query sees, if it differs: as minidb noted it, or as an option asks
	leaves  []*parquet.Column // in the schema's order
	// repeated is the node that repeats, for an array.
	repeated *parquet.Column
	halves   map[int]bool // the leaves of the file that are FLOAT16
	// unreadable is reported only if the column is used.
	unreadable error
}

func newColumn(node *parquet.Column, halves map[int]bool) *column {
	c := &column{name: node.Name(), node: node, sqlType: types.JSON, halves: halves}
	c.collect(node, 0)
	switch repeated, element := listParts(node); {
	case c.unreadable != nil:
	case node.Leaf() && !node.Repeated():
		c.sqlType, _ = c.scalarType(node)
	case element != nil && element.Leaf() && element.MaxRepetitionLevel() == 1:
		elem, _ := c.scalarType(element)
		c.sqlType, c.repeated = elem.ArrayOf(), repeated
	}
	return c
}

func (c *column) collect(node *parquet.Column, depth int) {
	readable := depth < maxNesting && len(node.Columns()) > 0
	if node.Leaf() {
		_, decode := scalarType(node.Type())
		c.leaves, readable = append(c.leaves, node), decode != nil
	}
	if _, isVariant := annotation(node).(*format.VariantType); !readable || isVariant {
		c.unreadable = sqlerr.New(sqlerr.FeatureNotSupported, "the Parquet type %s of column %q is not supported", node.Type(), c.name)
		return
	}
	for _, child := range node.Columns() {
		c.collect(child, depth+1)
	}
}

func annotation(node *parquet.Column) format.LogicalTypeValue {
	if logical := node.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// listParts returns the node that repeats in a list, and the one that holds each element.
// They are the same in the format's older layouts, and nil if node is no list.
func listParts(node *parquet.Column) (repeated, element *parquet.Column) {
	if _, isList := annotation(node).(*format.ListType); !isList || len(node.Columns()) != 1 || !node.Columns()[0].Repeated() {
		if node.Repeated() {
			return node, node
		}
		return nil, nil
	}
	repeated = node.Columns()[0]
	if len(repeated.Columns()) == 1 && repeated.Name() != "array" && repeated.Name() != node.Name()+"_tuple" {
		return repeated, repeated.Columns()[0]
	}
	return repeated, repeated
}

// assembler rebuilds the values of a nested column from its leaves' levels.
type assembler struct {
	column *column
	leaves map[*parquet.Column]*leafReader
	zone   *time.Location
	text   []byte
}

// first returns the first leaf under a node, which tells as well as any whether the node is present.
func (a *assembler) first(node *parquet.Column) *leafReader {
	for !node.Leaf() {
		node = node.Columns()[0]
	}
	return a.leaves[node]
}

// absent reports whether node is NULL or empty here. If so, it moves past the entry that says so in each leaf.
func (a *assembler) absent(node *parquet.Column) (bool, error) {
	leaf := a.first(node)
	if _, err := leaf.need(); err != nil || leaf.definition() >= node.MaxDefinitionLevel() {
		return false, err
	}
	return true, a.skip(node)
}

func (a *assembler) skip(node *parquet.Column) error {
	if node.Leaf() {
		_, err := a.leaves[node].need()
		a.leaves[node].next++
		return err
	}
	for _, child := range node.Columns() {
		if err := a.skip(child); err != nil {
			return err
		}
	}
	return nil
}

// each calls visit for every repetition of a node.
func (a *assembler) each(repeated *parquet.Column, visit func(i int) error) error {
	empty, err := a.absent(repeated)
	for i, more := 0, !empty; more && err == nil; i++ {
		err = visit(i)
		if err == nil {
			more, err = a.first(repeated).continues(repeated.MaxRepetitionLevel())
		}
	}
	return err
}

func (a *assembler) fill(dst *vector.Vector, rows int) error {
	dst.Resize(rows)
	node := a.column.node
	for row := range rows {
		var null bool
		var err error
		if node.Optional() {
			null, err = a.absent(node)
		}
		switch {
		case err != nil:
		case null:
			dst.SetNull(row)
		case dst.Type.Array:
			err = a.array(dst, row)
		default:
			from := len(dst.Bytes)
			a.text = dst.Bytes
			err = a.appendValue(node)
			if err == nil {
				dst.Bytes = a.text
				err = dst.FinishText(row, from)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) array(dst *vector.Vector, row int) error {
	from, leaf := dst.Elems.Len(), a.first(a.column.node)
	err := a.each(a.column.repeated, func(int) error {
		leaf.next++
		return dst.Elems.AppendRange(leaf.entries, leaf.next-1, leaf.next)
	})
	dst.Data[row] = vector.Span(from, dst.Elems.Len()-from)
	return err
}

// appendValue appends the JSON of a node, with all its repetitions.
func (a *assembler) appendValue(node *parquet.Column) error {
	if node.Repeated() {
		return a.appendAll('[', ']', node, func() error { return a.appendOne(node) })
	}
	null, err := a.absent(node)
	if null || err != nil {
		a.text = append(a.text, "null"...)
		return err
	}
	return a.appendOne(node)
}

func (a *assembler) appendAll(open, closing byte, repeated *parquet.Column, appendItem func() error) error {
	a.text = append(a.text, open)
	err := a.each(repeated, func(i int) error {
		if i > 0 {
			a.text = append(a.text, ',')
		}
		if len(a.text) > math.MaxInt32 {
			return vector.ErrTooLong
		}
		return appendItem()
	})
	a.text = append(a.text, closing)
	return err
}

// appendOne appends the JSON of one occurrence of a node that is present.
func (a *assembler) appendOne(node *parquet.Column) error {
	children := node.Columns()
	_, isMap := annotation(node).(*format.MapType)
	switch repeated, element := listParts(node); {
	case node.Leaf():
		leaf := a.leaves[node]
		if _, err := leaf.need(); err != nil {
			return err
		}
		a.text = cell.JSON.Append(a.text, leaf.entries, leaf.next, a.zone)
		leaf.next++
		return nil
	case repeated != nil && repeated != node && repeated == element:
		return a.appendValue(repeated)
	case repeated != nil && repeated != node:
		return a.appendAll('[', ']', repeated, func() error { return a.appendValue(element) })
	case isMap && len(children) == 1 && children[0].Repeated() && len(children[0].Columns()) == 2:
		return a.appendAll('{', '}', children[0], func() error { return a.appendPair(children[0].Columns()) })
	}
	for i, child := range children {
		a.text = append(cell.JSON.AppendString(append(a.text, "{,"[min(i, 1)]), []byte(child.Name())), ':')
		if err := a.appendValue(child); err != nil {
			return err
		}
	}
	a.text = append(a.text, '}')
	return nil
}

// appendPair appends an entry of a map, quoting a key that is not a string.
func (a *assembler) appendPair(pair []*parquet.Column) error {
	from := len(a.text)
	if err := a.appendValue(pair[0]); err != nil {
		return err
	}
	if a.text[from] != '"' {
		a.text = cell.JSON.QuoteTail(a.text, from)
	}
	a.text = append(a.text, ':')
	return a.appendValue(pair[1])
}

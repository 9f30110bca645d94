package parquetfile

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minidb/minidb/internal/value/types"
)

// Parquet has no type for an inet or a jsonb. Such a column is written as the string or the JSON that any reader
// understands, and its SQL type is noted in the file's metadata under this key, as in {"source": "inet"}.
const sqlTypesKey = "minidb.types"

// noteSQLTypes returns the option that notes the columns which would otherwise be read back as another type.
func noteSQLTypes(fields []types.Field) []parquet.WriterOption {
	noted := map[string]string{}
	for _, field := range fields {
		readBack, _ := scalarType(leafNode(field.Type).Type())
		if field.Type.Kind != readBack.Kind && field.Type.Kind != types.UnknownKind {
			noted[field.Name] = field.Type.Kind.String()
		}
	}
	if len(noted) == 0 {
		return nil
	}
	text, _ := json.Marshal(noted) // a map of strings cannot fail
	return []parquet.WriterOption{parquet.KeyValueMetadata(sqlTypesKey, string(text))}
}

// notedKinds returns what noteSQLTypes wrote. A note that makes no sense is passed over, as it is by other readers.
func notedKinds(file *parquet.File) map[string]types.Kind {
	var noted map[string]string
	text, _ := file.Lookup(sqlTypesKey)
	_ = json.Unmarshal([]byte(text), &noted)
	kinds := map[string]types.Kind{}
	for column, name := range noted {
		for _, t := range types.Scalars() {
			if t.Kind.String() == name && t.HoldsBytes() {
				kinds[column] = t.Kind
			}
		}
	}
	return kinds
}

// leavesTextUnmarked reports whether a file's plain binary columns are probably text, as Impala and old Hive write it.
func leavesTextUnmarked(file *parquet.File) bool {
	writer := file.Metadata().CreatedBy
	isText := func(element format.SchemaElement) bool {
		_, marked := element.LogicalType.Value.(*format.StringType)
		return marked
	}
	return (strings.HasPrefix(writer, "impala") || strings.HasPrefix(writer, "parquet-mr")) &&
		!slices.ContainsFunc(file.Metadata().Schema, isText)
}

// halfFloatLeaves returns the places of the FLOAT16 leaves, whose annotation parquet-go drops.
func halfFloatLeaves(file *parquet.File) map[int]bool {
	halves, leaf := map[int]bool{}, 0
	for _, element := range file.Metadata().Schema {
		if element.Type.Valid {
			if _, isHalf := element.LogicalType.Value.(*format.Float16Type); isHalf {
				halves[leaf] = true
			}
			leaf++
		}
	}
	return halves
}

func (c *column) scalarType(leaf *parquet.Column) (types.Type, decoder) {
	if c.halves[leaf.Index()] {
		return types.Float4, decodeHalfFloats
	}
	return scalarType(leaf.Type())
}

// leafType is scalarType for one of a column's leaves.
func (c *column) leafType(leaf *parquet.Column) (types.Type, decoder) {
	t, decode := c.scalarType(leaf)
	if t == types.Bytea && c.sqlType.Kind != types.ByteaKind {
		return types.Text, bytesDecoder(appendBinary)
	}
	return t, decode
}

// readBinaryAsText makes text of a column that holds plain binary values.
func (c *column) readBinaryAsText() {
	if c.sqlType.Kind == types.ByteaKind {
		c.sqlType.Kind = types.TextKind
	}
}

// fieldType returns the type that a query sees.
func (c *column) fieldType() types.Type {
	if c.noted == types.UnknownKind {
		return c.sqlType
	}
	return types.Type{Kind: c.noted, Array: c.sqlType.Array}
}

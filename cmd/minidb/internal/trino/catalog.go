package trino

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/session/sysview"
)

// table is a table or a view of Trino's. It is planned here, and read only there.
type table struct {
	name    string
	path    string // as written in Trino's SQL
	columns []column
}

type column struct {
	types.Field
	trinoType string
	read      string // a format that turns the column into its type here; empty if there is none
}

func (t *table) Name() string { return t.name }

func (t *table) Fields() []types.Field {
	return mapSlice(t.columns, func(c column) types.Field { return c.Field })
}

func (*table) EstimateRows() int64 { return 0 }

func (t *table) Open(context.Context, rowsource.ScanRequest) (rowsource.Reading, error) {
	return nil, sqlerr.Internal(`table "%s" is in Trino`, t.name)
}

// catalog reads definitions for one statement.
type catalog struct {
	ctx    context.Context
	client *Client
	tables map[[2]string]*analyze.Table
}

var errLocalData = sqlerr.Unsupported("reading a file on Trino").
	WithHint("Write it as Parquet with COPY, and make that a table of Trino's.")

func (*catalog) File(string) (rowsource.Relation, error) { return nil, errLocalData }

func (*catalog) TableFunction(name string) analyze.TableFunction {
	if !strings.HasPrefix(name, "read_") {
		return nil
	}
	return func([]analyze.Argument) (rowsource.Relation, error) { return nil, errLocalData }
}

func (*catalog) Function(string, []types.Type) (*function.Scalar, error) { return nil, nil }

func (c *catalog) Table(schema, name string) (*analyze.Table, error) {
	// Trino's names are all in lower case.
	schema, name = strings.ToLower(cmp.Or(schema, c.client.schema)), strings.ToLower(name)
	if known, ok := c.tables[[2]string{schema, name}]; ok {
		return known, nil
	}
	rows, err := c.client.texts(c.ctx, "SELECT column_name, data_type FROM information_schema.columns WHERE table_schema = "+
		textLiteral(schema)+" AND table_name = "+textLiteral(name)+" ORDER BY ordinal_position")
	if len(rows) == 0 {
		return nil, err
	}
	source := &table{name: name, path: quoteName(schema) + "." + quoteName(name)}
	source.columns = mapSlice(rows, func(row []string) column { return describeColumn(row[0], row[1]) })
	found := &analyze.Table{Schema: schema, Name: name, Relation: source}
	c.tables[[2]string{schema, name}] = found
	return found, nil
}

// TableNames serves only a hint, which is dropped if Trino does not answer.
func (c *catalog) TableNames(schema string) []string {
	rows, _ := c.client.texts(c.ctx, "SELECT table_name FROM information_schema.tables WHERE table_schema = "+
		textLiteral(cmp.Or(schema, c.client.schema))+" ORDER BY 1")
	return mapSlice(rows, func(row []string) string { return row[0] })
}

// Relations lists the tables and views of the connection's schema.
func (c *Client) Relations(ctx context.Context) ([]sysview.RelationInfo, error) {
	rows, err := c.texts(ctx, "SELECT table_name, table_type, column_name, data_type FROM information_schema.columns "+
		"JOIN information_schema.tables USING (table_schema, table_name) WHERE table_schema = "+textLiteral(c.schema)+
		" ORDER BY table_name, ordinal_position")
	var relations []sysview.RelationInfo
	for _, row := range rows {
		if len(relations) == 0 || relations[len(relations)-1].Name != row[0] {
			relations = append(relations, sysview.RelationInfo{Schema: c.schema, Name: row[0], View: row[1] == "VIEW", Rows: -1})
		}
		last := &relations[len(relations)-1]
		last.Columns = append(last.Columns, sysview.ColumnInfo{Field: describeColumn(row[2], row[3]).Field})
	}
	return relations, err
}

var (
	typeModifiers = regexp.MustCompile(`\((\d+)(?:, ?(\d+))?\)`)
	// columnTypes is keyed by Trino's name without modifiers.
	columnTypes = map[string]struct {
		of   types.Type
		read string
	}{
		"boolean": {types.Bool, "%s"}, "tinyint": {types.Int2, "CAST(%s AS smallint)"}, "smallint": {types.Int2, "%s"},
		"integer": {types.Int4, "%s"}, "bigint": {types.Int8, "%s"}, "real": {types.Float4, "%s"}, "double": {types.Float8, "%s"},
		"decimal": {types.Numeric, "%s"}, "varchar": {types.Text, "%s"}, "char": {types.Text, "rtrim(CAST(%s AS varchar), ' ')"},
		"uuid": {types.Text, "CAST(%s AS varchar)"}, "date": {types.Date, "%s"}, "time": {types.Time, "CAST(%s AS time(6))"},
		"timestamp":                {types.Timestamp, "CAST(%s AS timestamp(6))"},
		"timestamp with time zone": {types.TimestampTZ, "CAST(%s AT TIME ZONE 'UTC' AS timestamp(6))"},
	}
)

// describeColumn gives a column of a type that minidb lacks the type text, so that only a query that reads it is refused.
func describeColumn(name, trinoType string) column {
	c := column{Field: types.Field{Name: name, Type: types.Text}, trinoType: trinoType}
	element, isArray := strings.CutPrefix(trinoType, "array(")
	if isArray {
		element = strings.TrimSuffix(element, ")")
	}
	known, ok := columnTypes[typeModifiers.ReplaceAllString(element, "")]
	if !ok {
		return c
	}
	c.Type, c.read = known.of, known.read
	if modifiers := typeModifiers.FindStringSubmatch(element); modifiers != nil && c.Type == types.Numeric {
		precision, _ := strconv.ParseInt(modifiers[1], 10, 8)
		scale, _ := strconv.ParseInt(modifiers[2], 10, 8)
		c.Type.Precision, c.Type.Scale = int8(precision), int8(scale)
	}
	c.Type.Array = isArray
	if isArray && c.read != "%s" {
		c.read = "transform(%s, e -> " + fmt.Sprintf(c.read, "e") + ")"
	}
	return c
}

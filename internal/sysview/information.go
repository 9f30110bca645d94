package sysview

import (
	"slices"

	"github.com/minidb/minidb/internal/pgwire"
	"github.com/minidb/minidb/internal/types"
	"github.com/minidb/minidb/internal/vector"
)

var (
	tableIdentity      = columns(types.Text, "table_catalog", "table_schema", "table_name")
	constraintIdentity = columns(types.Text, "constraint_catalog", "constraint_schema", "constraint_name")
)

var informationViews = []*definition{
	{informationSchema, "schemata", columns(types.Text, "catalog_name", "schema_name", "schema_owner"), schemata},
	{informationSchema, "tables", slices.Concat(tableIdentity, columns(types.Text, "table_type", "is_insertable_into")), perRelation(tableRow)},
	{informationSchema, "views", slices.Concat(tableIdentity, columns(types.Text, "view_definition")),
		perRelation(func(r RelationInfo, _ *Source) []row { return only(r.View, r.identified(text(r.Definition))) })},
	{informationSchema, "columns", slices.Concat(
		tableIdentity, columns(types.Text, "column_name"), columns(types.Int4, "ordinal_position"),
		columns(types.Text, "column_default", "is_nullable", "data_type"),
		columns(types.Int4, "character_maximum_length", "numeric_precision", "numeric_precision_radix", "numeric_scale", "datetime_precision"),
		columns(types.Text, "udt_name", "is_identity"),
	), perRelation(columnRows)},
	{informationSchema, "table_constraints", slices.Concat(constraintIdentity, tableIdentity, columns(types.Text, "constraint_type")),
		perRelation(constraintRows)},
	{informationSchema, "key_column_usage", slices.Concat(
		constraintIdentity, tableIdentity, columns(types.Text, "column_name"), columns(types.Int4, "ordinal_position"),
	), perRelation(keyColumnRows)},
}

// identified returns a row that begins with the relation's full name.
func (r RelationInfo) identified(rest ...vector.Value) row {
	return append(row{text(DatabaseName), text(r.Schema), text(r.Name)}, rest...)
}

func yesNo(b bool) vector.Value {
	if b {
		return text("YES")
	}
	return text("NO")
}

func schemata(s *Source) ([]row, error) {
	var rows []row
	for _, schema := range schemas {
		rows = append(rows, row{text(DatabaseName), text(schema.name), text(s.User)})
	}
	return rows, nil
}

func tableRow(r RelationInfo, _ *Source) []row {
	kind := "BASE TABLE"
	if r.View {
		kind = "VIEW"
	} else if r.Schema == TempSchema {
		kind = "LOCAL TEMPORARY"
	}
	return []row{r.identified(text(kind), yesNo(!r.View))}
}

var precisionBits = map[types.Type]int{types.Int2: 16, types.Int4: 32, types.Int8: 64, types.Float4: 24, types.Float8: 53}

var secondDigits = map[types.Type]int{types.Date: 0, types.Time: 6, types.Timestamp: 6, types.TimestampTZ: 6, types.Interval: 6}

func columnRows(r RelationInfo, _ *Source) []row {
	var rows []row
	for i, column := range r.Columns {
		t := column.Type
		precision, radix, scale := numericFacts(t)
		digits, isTime := secondDigits[t]
		rows = append(rows, r.identified(
			text(column.Name), number(i+1), when(column.Default != "" && !column.serial, text(column.Default)),
			yesNo(!column.NotNull), text(standardName(t)), when(t.Length > 0 && !t.Array, number(t.Length)),
			precision, radix, scale, when(isTime, number(digits)), text(pgwire.Describe(t).Name), yesNo(column.serial),
		))
	}
	return rows
}

func numericFacts(t types.Type) (precision, radix, scale vector.Value) {
	if t.Is(types.NumericKind) {
		return when(t.Precision > 0, number(t.Precision)), number(10), when(t.Precision > 0, number(t.Scale))
	}
	bits, isNumber := precisionBits[t]
	return when(isNumber, number(bits)), when(isNumber, number(2)), when(t.IsInteger(), number(0))
}

func standardName(t types.Type) string {
	switch {
	case t.Array:
		return "ARRAY"
	case t.Length > 0:
		return "character varying"
	}
	return t.Kind.String()
}

func (r RelationInfo) constraintRow(constraint ConstraintInfo, rest ...vector.Value) row {
	return append(row{text(DatabaseName), text(r.Schema), text(constraint.Name)}, r.identified(rest...)...)
}

func constraintRows(r RelationInfo, _ *Source) []row {
	var rows []row
	for _, constraint := range r.Constraints {
		rows = append(rows, r.constraintRow(constraint, text(constraint.kind)))
	}
	return rows
}

func keyColumnRows(r RelationInfo, _ *Source) []row {
	var rows []row
	for _, constraint := range r.Constraints {
		for i, name := range constraint.key {
			rows = append(rows, r.constraintRow(constraint, text(name), number(i+1)))
		}
	}
	return rows
}

package function

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/jsontext"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// These are the parts from which the analyzer makes the functions that give rows of several columns.

// ObjectValues returns the function that lists the values of an object, in the order of json_object_keys.
// The element is the document's type, or text.
func ObjectValues(document, element types.Type) *Scalar {
	return &Scalar{
		Name: "json_object_values", Args: []types.Type{document}, Result: element.ArrayOf(),
		Strict: true, NewKernel: listing(jsontext.Object, objectValues),
	}
}

// RecordField returns the function of an object and a key that gives what is then cast to a record's column.
// That is JSON for a column of JSON and text for any other, or an array of those.
func RecordField(document, column types.Type) *Scalar {
	result := types.Text
	if column.Elem().IsJSON() {
		result = document
	}
	result.Array = column.Array
	return &Scalar{
		Name: "json_record_field", Args: []types.Type{document, types.Text}, Result: result,
		Strict: true, NewKernel: perRow(recordField),
	}
}

func recordField(args arguments, row int, out *vector.Vector) error {
	object := args.json(0, row)
	if err := expectJSON(jsontext.Object, object); err != nil {
		return err
	}
	value := jsonField(object, args.text(1, row))
	switch {
	case value == "" || value == "null":
		out.SetNull(row)
		return nil
	case out.Type.Array:
		return recordArray(out, row, value)
	}
	return setFound(out, row, value)
}

// recordArray takes a JSON array, or a string that holds an SQL one.
func recordArray(out *vector.Vector, row int, value string) error {
	first := out.Elems.Len()
	switch jsontext.KindOf(value) {
	case jsontext.Array:
		for element := range jsontext.Items(value) {
			if element[0] == '[' && !out.Elems.Type.IsJSON() {
				return sqlerr.Unsupported("a multidimensional array")
			}
			if element == "null" {
				out.Elems.AppendNulls(1)
			} else if err := setFound(out.Elems, addRow(out.Elems), element); err != nil {
				return err
			}
		}
	case jsontext.String:
		literal, err := jsontext.Text(value)
		if err != nil {
			return err
		}
		array, err := textio.Parse(literal, out.Type, nil)
		if err != nil {
			return err
		}
		for _, element := range array.Elems {
			if err := out.Elems.AppendValue(element); err != nil {
				return err
			}
		}
	default:
		return sqlerr.New(sqlerr.InvalidTextRepresentation, "expected JSON array, found %s", jsontext.KindOf(value))
	}
	return finishArray(out, row, first)
}

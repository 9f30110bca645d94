package function

import (
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/types"
)

// lacking are the better known of PostgreSQL's functions that minidb does not have.
var lacking = strings.Fields(`
	acosd asind atan2d atand cosd cotd gamma lgamma setseed sind tand
	bit_count bit_length casefold convert_from convert_to crc32 decode encode normalize sha224 sha256 sha384 sha512 to_ascii unistr
	date_add date_subtract statement_timestamp timeofday
	array_dims array_fill array_sample array_shuffle
	array_to_json json_agg json_each json_each_text json_object json_object_agg json_strip_nulls row_to_json
	jsonb_agg jsonb_each jsonb_each_text jsonb_insert jsonb_object_agg jsonb_path_query jsonb_pretty jsonb_set jsonb_strip_nulls
	json_populate_record json_populate_recordset json_to_record json_to_recordset jsonb_object jsonb_populate_record jsonb_populate_recordset
	jsonb_path_exists jsonb_path_match jsonb_path_query_array jsonb_path_query_first jsonb_set_lax jsonb_to_record jsonb_to_recordset
	daterange int4range int8range isempty lower_inc lower_inf numrange range_agg range_intersect_agg range_merge tsrange tstzrange upper_inc upper_inf
	abbrev broadcast family host hostmask masklen netmask network set_masklen area center point
	crc32c get_bit get_byte is_normalized parse_ident set_bit set_byte enum_first enum_last enum_range xmlagg xpath xpath_exists
	phraseto_tsquery plainto_tsquery ts_headline ts_rank websearch_to_tsquery uuid_extract_timestamp uuid_extract_version
	currval lastval nextval setval to_tsquery to_tsvector uuidv4 uuidv7`)

// IsLacking reports whether a name is that of one of PostgreSQL's functions, which minidb lacks.
func IsLacking(name string) bool { return slices.Contains(lacking, name) }

// lacksForJSON reports whether a call that has no overload is one that PostgreSQL has for jsonb.
func lacksForJSON(name string, args []types.Type) bool {
	if len(args) != 2 || args[0] != types.JSON {
		return false
	}
	return name == Subscript || slices.Contains([]string{"#-", "@?", "@@"}, name) || name == "-" && args[1].Array
}

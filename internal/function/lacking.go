package function

import (
	"slices"
	"strings"
)

// lacking are the better known of PostgreSQL's functions that minidb does not have.
var lacking = strings.Fields(`
	acosd asind atan2d atand cosd cotd gamma lgamma setseed sind tand
	bit_count bit_length casefold convert_from convert_to crc32 decode encode normalize sha224 sha256 sha384 sha512 to_ascii unistr
	date_add date_subtract statement_timestamp timeofday
	array_dims array_fill array_sample array_shuffle
	array_to_json json_agg json_each json_each_text json_object json_object_agg json_strip_nulls row_to_json
	jsonb_agg jsonb_each jsonb_each_text jsonb_insert jsonb_object_agg jsonb_path_query jsonb_pretty jsonb_set jsonb_strip_nulls
	currval lastval nextval setval to_tsquery to_tsvector uuidv4 uuidv7`)

// IsLacking reports whether a name is that of one of PostgreSQL's functions, which minidb lacks.
func IsLacking(name string) bool { return slices.Contains(lacking, name) }

package function

import (
	"regexp"
	"slices"
	"strings"

	"github.com/minidb/minidb/internal/value/types"
)

// lacking are the better known of PostgreSQL's functions that minidb does not have.
var lacking = strings.Fields(`
	gamma lgamma setseed
	bit_length normalize to_ascii
	statement_timestamp timeofday
	array_sample array_shuffle
	jsonb_path_query
	json_populate_record json_populate_recordset jsonb_populate_record jsonb_populate_recordset
	jsonb_path_exists jsonb_path_match jsonb_path_query_array jsonb_path_query_first
	area center point
	is_normalized enum_first enum_last enum_range xmlagg xpath xpath_exists
	isempty lower_inc lower_inf upper_inc upper_inf numnode querytree setweight strip get_current_ts_config
	currval lastval nextval setval`)

// lackingFamilies matches the functions of text search and of ranges, and those that make triggers.
var lackingFamilies = regexp.MustCompile(`^ts_|tsvector|tsquery|^range_|^(int4|int8|num|ts|tstz|date|)(multi)?range$|_trigger$`)

// IsLacking reports whether a name is that of one of PostgreSQL's functions, which minidb lacks.
func IsLacking(name string) bool {
	return slices.Contains(lacking, name) || slices.Contains(missingTypes, name) || lackingFamilies.MatchString(name)
}

// lacksForJSON reports whether a call that has no overload is one that PostgreSQL has for jsonb.
func lacksForJSON(name string, args []types.Type) bool {
	return len(args) == 2 && args[0].IsJSON() && (name == "@?" || name == "@@")
}

package sysview

import (
	"slices"
	"strings"
	"sync"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/format/pgwire"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/function/aggregate"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// procedure is a row of pg_proc: an overload of a function, built in or stored.
type procedure struct {
	oid                     int64
	name, arguments, result string
	kind                    string // f for a function, a for an aggregate and w for a window function
	comment, definition     string // only a stored function has a definition
}

// firstProcedureOID leaves room for all built-in overloads below firstUserOID.
const firstProcedureOID = 10_000

var builtinProcedures = sync.OnceValue(func() (list []procedure) {
	for _, f := range analyze.Functions() {
		if f.Operator {
			continue
		}
		p := procedure{name: f.Name, arguments: f.Args, result: f.Result, kind: "f", comment: f.Doc}
		switch {
		case aggregate.Exists(f.Name):
			p.kind = "a"
		case analyze.IsWindowFunction(f.Name):
			p.kind = "w"
		}
		p.oid = firstProcedureOID + int64(len(list))
		list = append(list, p)
	}
	return list
})

func (s *Source) storedProcedures() (list []procedure) {
	for _, f := range Functions(s.Tx) {
		oid := namedOID(PublicSchema, f.Name, f.Arguments)
		list = append(list, procedure{
			oid: oid, name: f.Name, arguments: f.Arguments, result: f.Result, kind: "f", comment: f.Comment, definition: f.Definition,
		})
	}
	return list
}

func (s *Source) procedure(oid int64) (found procedure, exists bool) {
	list := builtinProcedures()
	if place := oid - firstProcedureOID; 0 <= place && place < int64(len(list)) {
		return list[place], true
	}
	for _, p := range s.storedProcedures() {
		if p.oid == oid {
			return p, true
		}
	}
	return procedure{}, false
}

var procedureRelation = &definition{"minidb_procedures", slices.Concat(
	oids("oid", "result_oid"), columns(types.Text, "name", "kind", "arguments", "comment", "definition"), columns(types.Bool, "returns_set"),
), procedureRows}

func procedureRows(s *Source, emit emitter) error {
	typeOIDs := map[string]uint32{}
	for _, info := range pgwire.Types() {
		typeOIDs[pgwire.FormatType(info.OID, -1)] = info.OID
	}
	for _, p := range slices.Concat(builtinProcedures(), s.storedProcedures()) {
		element, returnsSet := strings.CutPrefix(p.result, "setof ")
		// The result of some functions follows their arguments.
		resultOID, isFixed := typeOIDs[element]
		emit(number(p.oid), when(isFixed, number(resultOID)), text(p.name), text(p.kind), text(p.arguments),
			unlessEmpty(p.comment), unlessEmpty(p.definition), boolean(returnsSet))
	}
	return nil
}

func ofProcedure(name string, result types.Type, describe func(procedure) vector.Value) sessionFunction {
	return sessionFunction{name, of(types.Int8), result, function.Stable, func(s *Source, args row) (vector.Value, error) {
		p, exists := s.procedure(args[0].Lane)
		return when(exists, describe(p)), nil
	}}
}

func procedureFunctions() []sessionFunction {
	arguments := func(p procedure) vector.Value { return text(p.arguments) }
	return []sessionFunction{
		ofProcedure("pg_function_is_visible", types.Bool, func(procedure) vector.Value { return boolean(true) }),
		ofProcedure("pg_get_function_arguments", types.Text, arguments),
		ofProcedure("pg_get_function_identity_arguments", types.Text, arguments),
		ofProcedure("pg_get_function_result", types.Text, func(p procedure) vector.Value { return text(p.result) }),
		ofProcedure("pg_get_functiondef", types.Text, func(p procedure) vector.Value { return unlessEmpty(p.definition) }),
	}
}

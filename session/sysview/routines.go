package sysview

import (
	"strings"

	"github.com/minidb/minidb/internal/sqltext"
	"github.com/minidb/minidb/storage"
)

// FunctionInfo describes a function that CREATE FUNCTION made.
type FunctionInfo struct {
	Name       string
	Arguments  string // such as "price numeric, integer"
	Result     string
	Definition string
	Comment    string
}

// Functions lists the stored functions by name.
func Functions(tx *storage.Tx) []FunctionInfo {
	var list []FunctionInfo
	for _, f := range tx.Functions() {
		params := make([]string, len(f.Params))
		for i, param := range f.Params {
			params[i] = param.Type.String()
			if param.Name != "" {
				params[i] = sqltext.QuoteIdent(param.Name) + " " + params[i]
			}
		}
		list = append(list, FunctionInfo{
			Name: f.Name, Arguments: strings.Join(params, ", "), Result: f.Result.String(), Definition: f.SQL, Comment: f.Comment,
		})
	}
	return list
}

func functionRows(s *Source, emit emitter) error {
	for _, f := range Functions(s.Tx) {
		emit(text(f.Name), text(f.Arguments), text(f.Result), text(f.Definition))
	}
	return nil
}

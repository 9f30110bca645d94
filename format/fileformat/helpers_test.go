package fileformat

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

var env = Env{Access: fileio.Anywhere{}}

// options reads pairs such as "header=false".
func options(pairs ...string) []Option {
	var list []Option
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		option := Option{Name: name, Value: value, AllColumns: value == "*"}
		if columns, isList := strings.CutPrefix(value, "("); isList {
			option.Columns = strings.Split(strings.TrimSuffix(columns, ")"), ",")
		}
		list = append(list, option)
	}
	return list
}

func fields(t testing.TB, list string) (parsed []types.Field) {
	require.NoError(t, parseFields(Option{Value: list}, &parsed))
	return parsed
}

// save writes a file into the working directory, which a test must have made temporary.
func save(t testing.TB, name, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
	return name
}

func everyField(relation rowsource.Relation) rowsource.ScanRequest {
	request := rowsource.ScanRequest{BatchRows: 3}
	for i := range relation.Fields() {
		request.Fields = append(request.Fields, i)
	}
	return request
}

func eachBatch(relation rowsource.Relation, request rowsource.ScanRequest, visit func(*vector.Batch) error) error {
	pass, err := relation.Open(context.Background(), request)
	if err != nil {
		return err
	}
	defer func() { _ = pass.Close() }()
	for cursor := pass.NewCursor(); ; {
		if _, ok, err := cursor.Claim(); !ok {
			return err
		}
		for {
			batch, err := cursor.Next()
			if batch == nil && err == nil {
				break
			}
			if err == nil {
				err = visit(batch)
			}
			if err != nil {
				return err
			}
		}
	}
}

// rows prints each row as its values between bars, with ∅ for NULL.
func rows(relation rowsource.Relation, request rowsource.ScanRequest) (lines []string, err error) {
	err = eachBatch(relation, request, func(batch *vector.Batch) error {
		for row := range batch.Len {
			values := make([]string, len(batch.Cols))
			for i, column := range batch.Cols {
				values[i] = "∅"
				if !column.IsNull(row) {
					values[i] = string(textio.Append(nil, column, row, time.UTC))
				}
			}
			lines = append(lines, strings.Join(values, "|"))
		}
		return nil
	})
	return lines, err
}

var shortTypes = strings.NewReplacer(" without time zone", "", " with time zone", "tz", " precision", "")

// show prints a relation's columns and then its rows, or the error that prevents it.
func show(relation rowsource.Relation, err error) string {
	var lines, columns []string
	if err == nil {
		lines, err = rows(relation, everyField(relation))
	}
	if err != nil {
		e := sqlerr.From(err)
		return strings.TrimSpace("ERROR " + string(e.Code) + ": " + e.Message + "\n" + e.Detail + "\n" + e.Hint)
	}
	for _, field := range relation.Fields() {
		columns = append(columns, field.Name+" "+shortTypes.Replace(field.Type.String()))
	}
	return strings.Join(append([]string{strings.Join(columns, ", ")}, lines...), "\n")
}

func read(function, path string, pairs ...string) string {
	return show(Open(context.Background(), env, function, []string{path}, options(pairs...)))
}

// copyTo writes a relation to a file.
func copyTo(relation rowsource.Relation, path string, pairs ...string) error {
	w, err := Create(env, path, relation.Fields(), options(pairs...))
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := eachBatch(relation, everyField(relation), w.Write); err != nil {
		return err
	}
	return w.Commit()
}

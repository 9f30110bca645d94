package fileformat

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// Hive, and after it Spark and Trino, keep the rows with each value of a column in a folder named column=value.

// hiveNull is the value in the name of the folder for NULL.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// hiveFolder returns the name of the folder for a value.
func hiveFolder(column string, value vector.Value, zone *time.Location) string {
	if value.Null {
		return hiveEscape(column) + "=" + hiveNull
	}
	text := hiveEscape(textio.Format(value, zone))
	if text == hiveNull {
		text = "%5F" + text[1:]
	}
	return hiveEscape(column) + "=" + text
}

func hiveEscape(text string) string {
	var escaped strings.Builder
	for i, b := range []byte(text) {
		if b < ' ' || b == 0x7F || strings.IndexByte(`"#%'*/:=?\{[]^<>|`, b) >= 0 || i == 0 && b == '.' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// hiveUnescape leaves text alone that is not validly escaped, as Hive does.
func hiveUnescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil || strings.ContainsRune(plain, 0) {
		plain = text
	}
	return strings.ToValidUTF8(plain, "\uFFFD")
}

// folderColumn holds what the folders above the files say of a column.
type folderColumn struct {
	name  string
	texts map[string]string // by the file's name; a file that is absent has NULL
}

// findFolderColumns returns the columns in the order in which the paths name them.
func findFolderColumns(files []string) []folderColumn {
	var columns []folderColumn
	for _, file := range files {
		for folder := range strings.SplitSeq(path.Dir(file), "/") {
			name, text, found := strings.Cut(folder, "=")
			if !found || name == "" {
				continue
			}
			name = hiveUnescape(name)
			place := slices.IndexFunc(columns, func(c folderColumn) bool { return c.name == name })
			if place < 0 {
				place, columns = len(columns), append(columns, folderColumn{name: name, texts: map[string]string{}})
			}
			if text != hiveNull {
				columns[place].texts[file] = hiveUnescape(text)
			}
		}
	}
	return columns
}

// detectType returns the first type in which every value prints as it was written. So 03 stays text.
func (c folderColumn) detectType() types.Type {
	for _, t := range []types.Type{types.Int8, types.Date, types.Numeric, types.Timestamp} {
		fits := len(c.texts) > 0
		for _, text := range c.texts {
			value, err := textio.Parse(text, t, time.UTC)
			fits = fits && err == nil && textio.Format(value, time.UTC) == text
		}
		if fits {
			return t
		}
	}
	return types.Text
}

// typed returns the column with its values in a type.
func (c folderColumn) typed(field types.Field, zone *time.Location) (*pathColumn, error) {
	column := &pathColumn{Field: field, values: map[string]vector.Value{}}
	for file, text := range c.texts {
		parsed := vector.New(field.Type)
		if err := textio.AppendParsed(parsed, text, zone); err != nil {
			located := *sqlerr.From(err)
			located.Message += fmt.Sprintf(" (folder %q, column %q)", path.Dir(file), c.name)
			return nil, &located
		}
		column.values[file] = parsed.Value(0)
	}
	return column, nil
}

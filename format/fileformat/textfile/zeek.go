package textfile

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
)

// ZeekStart is how a log of the network monitor Zeek starts.
const ZeekStart = "#separator "

// zeekTypes gives the types that are not left to the values. Sets, addresses and the rest are text.
var zeekTypes = map[string]types.Type{
	"time": types.TimestampTZ, "bool": types.Bool, "count": types.Unknown, "int": types.Int8, "port": types.Int8,
	"interval": types.Numeric, "double": types.Float8,
}

// readZeekHeader takes a file's dialect, names and types from the lines that declare them, such as "#fields ts uid".
func (f *file) readZeekHeader(sample *chunk, options *Options) error {
	f.dialect = dialect{delimiter: '\t', comment: '#', null: "-", empty: "(empty)"}
	for line := range bytes.Lines(sample.data[sample.pos:sample.end]) {
		if line[0] != '#' {
			break
		}
		sample.pos += len(line)
		f.readZeekLine(strings.TrimRight(string(line), "\r\n"))
	}
	if len(f.names) == 0 || len(f.names) > maxColumns || f.types != nil && len(f.types) != len(f.names) {
		return sample.fail(0, sqlerr.New(sqlerr.BadCopyFileFormat, "a Zeek log must name its columns in a line #fields, with a type for each"))
	}
	f.hasHeader, f.epochUnit = true, time.Second
	if options.Null != nil {
		f.null = *options.Null
	}
	return nil
}

func (f *file) readZeekLine(line string) {
	escaped, isSeparator := strings.CutPrefix(line, ZeekStart)
	if isSeparator {
		separator, _, _, err := strconv.UnquoteChar(escaped, 0)
		if err == nil && separator > 0 && separator <= '~' && !isLineEnd(byte(separator)) {
			f.delimiter = byte(separator)
		}
		return
	}
	key, rest, _ := strings.Cut(line, string(f.delimiter))
	switch key {
	case "#unset_field":
		f.null = rest
	case "#empty_field":
		f.empty = rest
	case "#fields":
		f.names = UniqueNames(strings.Split(strings.ToValidUTF8(rest, "\uFFFD"), string(f.delimiter)))
	case "#types":
		f.types = nil
		for name := range strings.SplitSeq(rest, string(f.delimiter)) {
			t, known := zeekTypes[name]
			if !known {
				t = types.Text
			}
			f.types = append(f.types, t)
		}
	}
}

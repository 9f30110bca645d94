package fileformat

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
)

// Option is an option of COPY, or a named argument of a read_ function.
type Option struct {
	Name string
	// Value is the option's text. A name that stands alone has the value "true".
	Value string
	// Columns and AllColumns hold a list of names, or a star, given in place of a value.
	Columns    []string
	AllColumns bool
	Pos        sqlerr.Pos
}

func (o Option) key() string {
	name := strings.ToLower(o.Name)
	return cmp.Or(synonyms[name], name)
}

// Format1Options make files look as they did to a view of file format 1. It knew no uuid, no bytea and no columns of folders.
var Format1Options = []Option{{Name: "binary_as_text", Value: "true"}, {Name: "hive_partitioning", Value: "false"}}

// use says what a set of options is for.
type use uint8

const (
	reading use = 1 << iota
	writing
	copying // with reading or writing, for COPY
)

// settings is a parsed set of options.
type settings struct {
	format       format
	text         textfile.Options
	fileName     string
	hive         textfile.Choice
	compression  string
	binaryAsText bool
	following    rowsource.Following
	rejectLimit  int
	rejected     int64 // so far
	notify       func(*sqlerr.Error)
}

func newSettings(env Env, f format, strictness textfile.Strictness) *settings {
	text := textfile.Options{Strictness: strictness, Zone: cmp.Or(env.Zone, time.UTC), Threads: env.Threads, Memory: env.Memory}
	return &settings{format: f, text: text, notify: env.Notify}
}

// copySettings reads the option FORMAT, on which the others depend.
func copySettings(env Env, options []Option, strictness textfile.Strictness) (*settings, error) {
	s := newSettings(env, "", strictness)
	for _, option := range options {
		if option.key() != "format" {
			continue
		}
		s.format = format(strings.ToLower(option.Value))
		switch s.format {
		case csvFormat, tsvFormat, textFormat, jsonFormat, parquetFormat, linesFormat:
		case "jsonl", "ndjson":
			s.format = jsonFormat
		case "binary":
			return nil, sqlerr.Unsupported("COPY in binary format").At(option.Pos)
		default:
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "COPY format %q not recognized", option.Value).
				WithHint("The formats are text, csv, tsv, json, parquet and lines.").At(option.Pos)
		}
	}
	return s, nil
}

func streamSettings(env Env, options []Option, direction use) (*settings, error) {
	s, err := copySettings(env, options, textfile.Exact)
	if err != nil {
		return nil, err
	}
	if follows, _ := Follows(options); follows && direction == reading {
		return nil, sqlerr.Unsupported("FOLLOW with COPY FROM STDIN").WithHint("Name a file or a pipe, such as '/dev/stdin'.")
	}
	s.format = cmp.Or(s.format, textFormat)
	if s.format == jsonFormat {
		s.text.Strictness = textfile.Faithful
	}
	return s, s.apply(options, direction|copying)
}

// apply parses options, once the format is known.
func (s *settings) apply(options []Option, purpose use) error {
	var in formatSet
	switch s.format {
	case csvFormat:
		in = inCSV
	case tsvFormat:
		in, s.text.Delimiter = inCSV, '\t'
	case textFormat:
		in, s.text.Format, s.text.Strictness = inText, textfile.CopyText, max(s.text.Strictness, textfile.Faithful)
	case jsonFormat:
		in, s.text.Format = inJSON, textfile.JSON
	case linesFormat:
		if purpose&writing != 0 {
			return sqlerr.Unsupported("COPY TO in the format lines").WithHint("The format text writes a line for each row.")
		}
		in, s.text.Format, s.text.Strictness = inLines, textfile.Lines, textfile.Lenient
	case parquetFormat:
		in = inParquet
	}
	seen := map[string]bool{}
	for _, option := range options {
		if seen[option.key()] {
			return sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(option.Pos)
		}
		seen[option.key()] = true
		if err := s.set(option, in, purpose); err != nil {
			return sqlerr.Locate(err, option.Pos)
		}
	}
	if follows, _ := Follows(options); !follows && s.following != (rowsource.Following{}) {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the options lateness and idle need follow => true").
			At(cmp.Or(s.following.Lateness.Pos, s.following.Idle.Pos))
	}
	return s.check()
}

func (s *settings) set(option Option, in formatSet, purpose use) error {
	known, found := optionsByName[option.key()]
	switch {
	case !found:
		err := sqlerr.New(sqlerr.SyntaxError, "option %q not recognized", option.Name)
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(optionsByName)), func(name string) bool {
			return optionsByName[name].formats&in == 0 || !optionsByName[name].suits(purpose)
		})
		return err.WithHint("The options here are %s.", strings.Join(names, ", "))
	case known.formats&in == 0:
		return sqlerr.New(sqlerr.FeatureNotSupported, "option %q cannot be used with the format %s", option.Name, s.format)
	case !known.suits(purpose):
		statement := map[use]string{reading: "a read_ function", reading | copying: "COPY FROM", writing | copying: "COPY TO"}[purpose]
		return sqlerr.New(sqlerr.FeatureNotSupported, "option %q cannot be used with %s", option.Name, statement)
	case purpose&writing != 0 && (option.key() == "header" && strings.EqualFold(option.Value, "match") ||
		option.key() == "quote" && option.Value == ""):
		return invalidValue(option, "That value is only for reading.")
	}
	return known.set(s, option)
}

// check refuses options under which a file could not be read back.
func (s *settings) check() error {
	o := &s.text
	delimiter, quote, null := cmp.Or(o.Delimiter, ','), cmp.Or(o.Quote, '"'), ""
	if s.format == textFormat {
		delimiter = cmp.Or(o.Delimiter, '\t')
	}
	if o.Null != nil {
		null = *o.Null
	}
	isCSV := s.format != textFormat && !o.NoQuote
	var problem string
	switch {
	case s.format == textFormat && strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, delimiter) >= 0:
		problem = `delimiter cannot be "` + string(rune(delimiter)) + `"`
	case isCSV && delimiter == quote:
		problem = "delimiter and quote must be different"
	case strings.ContainsAny(null, "\r\n"):
		problem = "null representation cannot use newline or carriage return"
	case strings.IndexByte(null, delimiter) >= 0:
		problem = "delimiter character must not appear in the NULL specification"
	case isCSV && strings.IndexByte(null, quote) >= 0:
		problem = "quote character must not appear in the NULL specification"
	case o.Comment == delimiter || isCSV && o.Comment == quote:
		problem = "comment character must differ from the delimiter and the quote"
	case s.rejectLimit > 0 && !o.IgnoreErrors:
		problem = "reject_limit needs on_error to be ignore"
	default:
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "%s", problem)
}

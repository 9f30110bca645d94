package fileformat

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/minidb/minidb/format/fileformat/cell"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/textio"
	"github.com/minidb/minidb/internal/value/types"
)

type formatSet uint8

const (
	inCSV formatSet = 1 << iota
	inText
	inJSON
	inLines
	inParquet

	inDelimited = inCSV | inText
	inAll       = inDelimited | inJSON | inLines | inParquet
)

// scope limits an option to the read_ functions or to COPY.
type scope uint8

const (
	everywhere scope = iota
	functionOnly
	copyOnly
)

type knownOption struct {
	formats    formatSet
	directions use
	scope      scope
	set        func(*settings, Option) error
}

func (k knownOption) suits(purpose use) bool {
	return k.directions&purpose != 0 && (k.scope == everywhere || (k.scope == copyOnly) == (purpose&copying != 0))
}

// synonyms are the names that DuckDB gives to the same options.
var synonyms = map[string]string{"delim": "delimiter", "sep": "delimiter", "nullstr": "null", "all_varchar": "all_text"}

var optionsByName = map[string]knownOption{
	"format":   {inAll, reading | writing, copyOnly, func(*settings, Option) error { return nil }}, // copySettings has read it
	"encoding": {inAll &^ inParquet, reading | writing, everywhere, setEncoding},
	"header":   {inDelimited, reading | writing, everywhere, setHeader},
	"null": {inDelimited, reading | writing, everywhere, func(s *settings, o Option) error {
		s.text.Null = &o.Value
		return nil
	}},
	"delimiter": {inDelimited, reading | writing, everywhere, func(s *settings, o Option) error { return parseByte(o, &s.text.Delimiter) }},
	"escape":    {inCSV, reading | writing, everywhere, func(s *settings, o Option) error { return parseByte(o, &s.text.Escape) }},
	"comment":   {inCSV, reading, everywhere, func(s *settings, o Option) error { return parseByte(o, &s.text.Comment) }},
	"quote": {inCSV, reading | writing, everywhere, func(s *settings, o Option) error {
		s.text.NoQuote = o.Value == ""
		if s.text.NoQuote {
			return nil
		}
		return parseByte(o, &s.text.Quote)
	}},
	"decimal_separator": {inCSV, reading | writing, everywhere, func(s *settings, o Option) error {
		return parseWord(o, &s.text.Decimal, map[string]cell.Decimal{".": cell.DecimalPoint, ",": cell.DecimalComma}, "Use '.' or ','.")
	}},
	"date_order": {inDelimited | inJSON, reading, everywhere, func(s *settings, o Option) error {
		orders := map[string]cell.DateOrder{"dmy": cell.DMY, "mdy": cell.MDY, "ymd": cell.YMD}
		return parseWord(o, &s.text.DateOrder, orders, "Use 'DMY', 'MDY' or 'YMD'.")
	}},
	"skip": {inAll &^ inParquet, reading, everywhere, func(s *settings, o Option) error {
		s.text.Skip = new(int)
		return parseCount(o, s.text.Skip)
	}},
	"skip_units":      {inCSV, reading, everywhere, func(s *settings, o Option) error { return parseChoice(o, &s.text.SkipUnits) }},
	"skip_totals":     {inCSV, reading, everywhere, func(s *settings, o Option) error { return parseChoice(o, &s.text.SkipTotals) }},
	"keep_spaces":     {inCSV, reading, everywhere, func(s *settings, o Option) error { return parseBool(o, &s.text.KeepSpaces) }},
	"keep_blank_rows": {inCSV, reading, everywhere, func(s *settings, o Option) error { return parseBool(o, &s.text.KeepBlankRows) }},
	"null_padding":    {inDelimited, reading, everywhere, func(s *settings, o Option) error { return parseBool(o, &s.text.PadRows) }},

	"filename":      {inAll, reading, functionOnly, setFileName},
	"union_by_name": {inAll &^ inLines, reading, functionOnly, func(s *settings, o Option) error { return parseBool(o, &s.text.UnionByName) }},
	"all_text":      {inCSV | inJSON, reading, functionOnly, func(s *settings, o Option) error { return parseBool(o, &s.text.AllText) }},
	"types":         {inCSV | inJSON, reading, functionOnly, func(s *settings, o Option) error { return parseFields(o, &s.text.Types) }},
	"columns":       {inAll &^ inLines, reading, functionOnly, func(s *settings, o Option) error { return parseFields(o, &s.text.Columns) }},
	"sample_size":   {inCSV | inJSON, reading, functionOnly, func(s *settings, o Option) error { return parseCount(o, &s.text.SampleRows) }},

	"force_null":     {inCSV, reading, copyOnly, func(s *settings, o Option) error { return parseColumnSet(o, &s.text.ForceNull) }},
	"force_not_null": {inCSV, reading, copyOnly, func(s *settings, o Option) error { return parseColumnSet(o, &s.text.ForceNotNull) }},
	// FREEZE only makes PostgreSQL faster, and pgbench sends it.
	"freeze":        {inAll, reading, copyOnly, func(_ *settings, o Option) error { return parseBool(o, new(bool)) }},
	"log_verbosity": {inAll, reading, copyOnly, setLogVerbosity},

	"on_error":          {inAll, reading, everywhere, setOnError},
	"reject_limit":      {inDelimited | inJSON, reading, everywhere, func(s *settings, o Option) error { return parseCount(o, &s.rejectLimit) }},
	"binary_as_text":    {inAll, reading, functionOnly, func(s *settings, o Option) error { return parseBool(o, &s.binaryAsText) }},
	"hive_partitioning": {inAll, reading, everywhere, func(s *settings, o Option) error { return parseChoice(o, &s.hive) }},
	"records": {inJSON, reading, everywhere, func(s *settings, o Option) error {
		s.text.Records = o.Value
		return nil
	}},
	"epoch_unit": {inDelimited | inJSON, reading, everywhere, func(s *settings, o Option) error {
		units := map[string]time.Duration{
			"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond, "spreadsheet": cell.SerialDay,
		}
		return parseWord(o, &s.text.EpochUnit, units, "Use 's', 'ms', 'us', 'ns' or 'spreadsheet'.")
	}},

	"follow": {inAll &^ inParquet, reading, everywhere, setFollow},
	"lateness": {inAll &^ inParquet, reading, functionOnly, func(s *settings, o Option) error {
		s.following.Lateness = rowsource.FollowOption{Text: o.Value, Pos: o.Pos}
		return nil
	}},
	"idle": {inAll &^ inParquet, reading, functionOnly, func(s *settings, o Option) error {
		s.following.Idle = rowsource.FollowOption{Text: o.Value, Pos: o.Pos}
		return nil
	}},

	"partition_by":    {inAll, writing, copyOnly, func(*settings, Option) error { return nil }}, // PartitionKeys reads it
	"force_quote":     {inCSV, writing, copyOnly, func(s *settings, o Option) error { return parseColumnSet(o, &s.text.ForceQuote) }},
	"escape_formulas": {inCSV, writing, copyOnly, func(s *settings, o Option) error { return parseBool(o, &s.text.EscapeFormulas) }},
	"array":           {inJSON, writing, copyOnly, func(s *settings, o Option) error { return parseBool(o, &s.text.JSONArray) }},
	"compression": {inAll, writing, copyOnly, func(s *settings, o Option) error {
		s.compression = strings.ToLower(o.Value)
		if s.compression != "xz" && parquetfile.Codec(s.compression) == nil {
			return invalidValue(o, "Use none, gzip, zstd, for text xz, or for Parquet snappy.")
		}
		return nil
	}},
}

func invalidValue(o Option, hint string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for option %q: %q", o.Name, o.Value).WithHint("%s", hint)
}

func parseBool(o Option, into *bool) error {
	value, err := textio.Parse(o.Value, types.Bool, nil)
	if err != nil {
		return invalidValue(o, "Use true or false.")
	}
	*into = value.Lane != 0
	return nil
}

func parseChoice(o Option, into *textfile.Choice) error {
	var yes bool
	err := parseBool(o, &yes)
	*into = textfile.No
	if yes {
		*into = textfile.Yes
	}
	return err
}

func parseCount(o Option, into *int) (err error) {
	*into, err = strconv.Atoi(o.Value)
	if err != nil || *into < 0 {
		return invalidValue(o, "Use a whole number that is not negative.")
	}
	return nil
}

func parseWord[T any](o Option, into *T, words map[string]T, hint string) error {
	value, known := words[strings.ToLower(o.Value)]
	if !known {
		return invalidValue(o, hint)
	}
	*into = value
	return nil
}

func parseByte(o Option, into *byte) error {
	text := o.Value
	if text == `\t` {
		text = "\t"
	}
	if len(text) != 1 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "%s must be a single one-byte character", o.key())
	}
	*into = text[0]
	if *into == '\n' || *into == '\r' || *into == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "%s cannot be newline or carriage return", o.key())
	}
	return nil
}

func parseColumnSet(o Option, into *textfile.ColumnSet) error {
	*into = textfile.ColumnSet{All: o.AllColumns, Names: o.Columns}
	if !o.AllColumns && len(o.Columns) == 0 {
		return invalidValue(o, "Give a list of columns in parentheses, or *.")
	}
	return nil
}

func setHeader(s *settings, o Option) error {
	s.text.MatchHeader = strings.EqualFold(o.Value, "match")
	if s.text.MatchHeader {
		s.text.Header = textfile.Yes
		return nil
	}
	return parseChoice(o, &s.text.Header)
}

func setOnError(s *settings, o Option) error {
	err := parseWord(o, &s.text.IgnoreErrors, map[string]bool{"stop": false, "ignore": true}, "Use 'stop' or 'ignore'.")
	if s.text.IgnoreErrors && s.format == parquetFormat {
		return sqlerr.Unsupported("on_error other than stop for Parquet")
	}
	s.text.IgnoreErrors = s.text.IgnoreErrors && s.format != linesFormat // where no line is an error
	return err
}

func setLogVerbosity(s *settings, o Option) error {
	var silent bool
	err := parseWord(o, &silent, map[string]bool{"default": false, "verbose": false, "silent": true}, "Use default, verbose or silent.")
	if silent {
		s.notify = nil
	}
	return err
}

func setFileName(s *settings, o Option) error {
	var wanted bool
	if parseBool(o, &wanted) != nil {
		s.fileName = o.Value
	} else if wanted {
		s.fileName = "filename"
	}
	return nil
}

func setEncoding(s *settings, o Option) error {
	name := strings.ToLower(o.Value)
	if page, found := strings.CutPrefix(name, "win"); found && !strings.HasPrefix(page, "dows") { // PostgreSQL's WIN1252
		name = "windows-" + page
	}
	spellings := []string{name, strings.ReplaceAll(name, "_", "-"), strings.Replace(name, "utf", "utf-", 1), strings.Replace(name, "-", "", 1)}
	for _, spelling := range spellings {
		if encoding, err := htmlindex.Get(spelling); err == nil {
			s.text.Encoding = encoding
			return nil
		}
	}
	return invalidValue(o, "Use a name such as 'utf-8', 'utf-16le', 'windows-1252', 'latin2' or 'shift_jis'.")
}

// fieldSyntax matches a name, a type's name, its modifiers and brackets, and what ends the entry.
var fieldSyntax = regexp.MustCompile(`^\s*("(?:[^"]|"")+"|[^\s",]+)\s+([A-Za-z][\w ]*?)\s*(?:\(([\d\s,]+)\))?\s*(\[\])?\s*(?:,|$)`)

// parseFields reads a list such as `id bigint, "unit price" numeric(8,2)`.
func parseFields(o Option, into *[]types.Field) error {
	seen := map[string]bool{}
	for rest := o.Value; rest != "" || len(*into) == 0; {
		match := fieldSyntax.FindStringSubmatch(rest)
		if match == nil {
			return invalidValue(o, `List names with their types, as in 'id bigint, "unit price" numeric(8,2)'.`)
		}
		rest = rest[len(match[0]):]
		name := match[1]
		if name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		}
		if seen[name] {
			return sqlerr.New(sqlerr.DuplicateColumn, "column %q specified more than once", name)
		}
		t, err := parseType(match[2], match[3])
		if err != nil {
			return err
		}
		seen[name] = true
		if match[4] != "" {
			t = t.ArrayOf()
		}
		*into = append(*into, types.Field{Name: name, Type: t})
	}
	return nil
}

func parseType(name, modifierList string) (types.Type, error) {
	var modifiers []int
	for _, digits := range strings.Fields(strings.ReplaceAll(modifierList, ",", " ")) {
		modifier, _ := strconv.Atoi(digits) // an overflow gives the greatest int, which LookupType refuses
		modifiers = append(modifiers, modifier)
	}
	return function.LookupType(strings.Join(strings.Fields(strings.ToLower(name)), " "), modifiers)
}

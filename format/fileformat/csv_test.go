package fileformat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/minidb/minidb/internal/rowsource"
)

func encode(t *testing.T, e encoding.Encoding, text string) string {
	encoded, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestSavedFilesReadAsTheCleanOne(t *testing.T) {
	t.Chdir(t.TempDir())
	const clean = "id,name,day,price\n1,Zoë Müller,2024-03-04,1234.5\n2,Bob,2024-03-15,\n3,,2024-12-01,-0.25\n"
	const want = "id bigint, name text, day date, price numeric\n1|Zoë Müller|2024-03-04|1234.5\n2|Bob|2024-03-15|∅\n3|∅|2024-12-01|-0.25"
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	dates := func(a, b, c string) string { return change("2024-03-04", a, "2024-03-15", b, "2024-12-01", c) }
	for name, content := range map[string]string{
		"clean":                  clean,
		"byte-order mark":        "\uFEFF" + clean,
		"CRLF":                   change("\n", "\r\n"),
		"CR":                     change("\n", "\r"),
		"mixed line ends":        change("5\n", "5\r\n"),
		"no last line end":       strings.TrimSuffix(clean, "\n"),
		"UTF-16":                 encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), change(",", "\t", "\n", "\r\n")),
		"semicolons":             change(",", ";"),
		"decimal commas":         change(",", ";", ".", ","),
		"quoted decimal commas":  change("1234.5", `"1234,5"`, "-0.25", `"-0,25"`),
		"thousands commas":       change("1234.5", `"1,234.5"`),
		"thousands points":       change("1234.5", "1.234,5", ",", ";", ".", ","),
		"thousands spaces":       change("1234.5", "1\u00a0234,5", ",", ";", ".", ","),
		"thousands apostrophes":  change("1234.5", "1'234.5"),
		"joined files":           change("\n2", "\nid,name,day,price\r\n2", "\n3", "\n\uFEFFid,name,day,price\n3") + "\x1a",
		"header twice":           "id,name,day,price\n" + clean,
		"bars":                   change(",", "|"),
		"separator line":         "sep=;\n" + change(",", ";"),
		"blank rows":             "\n" + change("\n2", "\n\n   \n,,,\n2") + "\n,,,\n\n",
		"title":                  "Sales report\n\n" + clean,
		"title with a comma":     "Sales, by day\n" + change(",", ";"),
		"padded title":           "Sales report,,,\n,,,\n" + clean,
		"export details":         "Exported,2024-12-02,,\nBy,Ann,,\n\n" + clean,
		"long preamble":          "# one\n# two\n# three\n# four\n# five\n# six\n" + clean,
		"group names":            "Who,,What,\n" + clean,
		"spaces":                 change(",", " , ", "\n", " \n"),
		"space before a quote":   change(",Bob,", `, "Bob" ,`),
		"all quoted":             `"` + strings.TrimSuffix(change(",", `","`, "\n", "\"\n\""), `"`),
		"trailing delimiter":     change("\n", ",\n"),
		"delimiter after data":   change("5\n", "5,\n", ",\n", ",,\n"),
		"delimiter after header": change("price\n", "price,\n"),
		"NA":                     change(",\n", ",NA\n"),
		"dash":                   change(",\n", ",--\n"),
		"spreadsheet error":      change(",\n", ",#DIV/0!\n"),
		"currency":               change("1234.5", `"$1,234.5"`, "-0.25", "-$0.25"),
		"currency after":         change("1234.5", "1.234,5 €", "-0.25", "-0,25 €", ",", ";"),
		"exponent":               change("1234.5", "1.2345e3", "-0.25", "-2.5E-1"),
		"comments":               "# kinds int,text,date,number\n" + change("\n2", "\n# a note\n2"),
		"very long preamble":     strings.Repeat("a key: its value, and more\n", 500) + change(",", ";"),
		"padded preamble":        "Account: 1,,,\nOn: 3 April,,,\n,,,\nAll,,,\nFrom: x,,,\nTo: y,,,\n,,,\n" + clean,
		"weekdays":               dates("Mon 4 Mar 2024", "Fri Mar 15 2024", `"Sunday, December 1, 2024"`),
		"NULL":                   change(",\n", ",NULL\n", ",,", ",NULL,"),
		"full-width digits":      change("1234.5", "１２３４．５"),
		"minus sign":             change("-0.25", "\u22120.25"),
		"negative in brackets":   change("-0.25", "(0.25)"),
		"trailing minus":         change("-0.25", "0.25-"),
		"day first":              dates("04/03/2024", "15/03/2024", "01/12/2024"),
		"month first":            dates("3/4/2024", "3/15/2024", "12/1/2024"),
		"short years":            dates("3/4/24", "3/15/24", "12/1/24"),
		"dots":                   dates("04.03.2024", "15.03.2024", "1.12.2024"),
		"year with slashes":      dates("2024/03/04", "2024/3/15", "2024/12/1"),
		"month names":            dates("4 Mar 2024", "15-MAR-24", `"December 1, 2024"`),
	} {
		assert.Equal(t, want, read("", save(t, "x.csv", content)), name)
	}
}

// Each case is the cells of a column, and its type and values.
func TestColumnTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	for cells, want := range map[string]string{
		"1|-2|+3|0":                            "bigint|1|-2|3|0",
		"007|12":                               "text|007|12",
		"+4915112345678":                       "text|+4915112345678",
		"555 123 456":                          "text|555 123 456",
		"192.168.100.200":                      "text|192.168.100.200",
		"1.2.10|1.3.11":                        "text|1.2.10|1.3.11",
		"12e45678|1e999":                       "text|12e45678|1e999",
		"(1)|(2)":                              "text|(1)|(2)",
		"1,234|12,34,567":                      "bigint|1234|1234567",
		"1.234|2.500":                          "numeric|1.234|2.500",
		"1.5|1,5":                              "text|1.5|1,5",
		"-9223372036854775808|1":               "bigint|-9223372036854775808|1",
		"9223372036854775808":                  "numeric|9223372036854775808",
		"12345678901234567890.123456":          "numeric|12345678901234567890.123456",
		strings.Repeat("9", 39):                "text|" + strings.Repeat("9", 39),
		"3.141592653589793238":                 "numeric|3.141592653589793238",
		"0.00012345678901234567":               "numeric|0.00012345678901234567",
		"1|.5|2.25":                            "numeric|1|0.5|2.25",
		"73.96732207|74.9358819999998":         "double|73.96732207|74.9358819999998",
		"1e3|-2.5E-1|NaN|-inf":                 "double|1000|-0.25|NaN|-Infinity",
		"TRUE|false|n/a":                       "boolean|t|f|∅",
		"- $5.00|+ $10.00":                     "numeric|-5.00|10.00",
		"2024-01-31 24:00|2016-12-31 23:59:60": "timestamp|2024-02-01 00:00:00|2017-01-01 00:00:00",
		"t|f":                                  "text|t|f",
		"NA|US":                                "text|NA|US",
		"1|#DIV/0!":                            "bigint|1|∅",
		"8|-|--|#NAME?":                        "bigint|8|∅|∅|∅",
		"0.10000000|-0.30000000":               "numeric|0.10000000|-0.30000000",
		"1e-08|0.5":                            "numeric|0.00000001|0.5",
		"9007199254740993|NaN":                 "text|9007199254740993|NaN",
		"9007199254740992|NaN":                 "double|9.007199254740992e+15|NaN",
		"$5|($1,040.50)|$-2":                   "numeric|5|-1040.5|-2",
		"$5|€6":                                "text|$5|€6",
		"100|(5)":                              "bigint|100|-5",
		"Wed Mar  5 23:50:00 2025|Wed Mar 05 23:50:00.5 2025":                    "timestamp|2025-03-05 23:50:00|2025-03-05 23:50:00.5",
		"Wed Oct 10 20:19:24 +0100 2018|Wed Mar 05 2025 23:50:00 GMT+0100 (CET)": "timestamptz|2018-10-10 19:19:24+00|2025-03-05 22:50:00+00",
		"Wed Mar  5 23:50:00 CST 2025":                                           "text|Wed Mar  5 23:50:00 CST 2025",
		"2024-02-29|2023-02-29":                                                  "text|2024-02-29|2023-02-29",
		"13/01/2024|01/13/2024":                                                  "text|13/01/2024|01/13/2024",
		"01/01/2024|02/02/2024":                                                  "date|2024-01-01|2024-02-02",
		"03.04.2024":                                                             "date|2024-04-03",
		"9:05|23:59:59.25|12:30 AM":                                              "time|09:05:00|23:59:59.25|00:30:00",

		"2024-01-02|2024-01-02T03:04|1/31/2024 1:02:03 PM|2024-01-02 03:04:05,1234567": "timestamp|2024-01-02 00:00:00|2024-01-02 03:04:00|2024-01-31 13:02:03|2024-01-02 03:04:05.123457",
		"2024-01-02T03:04:05Z|2024-01-02 03:04:05+05:30|2024-01-02 03:04:05 -0100":     "timestamptz|2024-01-02 03:04:05+00|2024-01-01 21:34:05+00|2024-01-02 04:04:05+00",
		"10/Oct/2000:13:55:36 -0700|Mon, 02 Jan 2006 15:04:05 GMT":                     "timestamptz|2000-10-10 20:55:36+00|2006-01-02 15:04:05+00",
		"2024-01-02 03:04:05 CST": "text|2024-01-02 03:04:05 CST",
	} {
		content := "k,v\n" + `x,"` + strings.ReplaceAll(cells, "|", "\"\nx,\"") + "\"\n"
		got := strings.ReplaceAll(read("", save(t, "x.csv", content)), "\nx|", "|")
		assert.Equal(t, want, strings.TrimPrefix(got, "k text, v "), cells)
	}
}

func TestCSVLayouts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ content, options, want string }{
		{"1,a\n2,b\n", "", "column1 bigint, column2 text\n1|a\n2|b"},
		{"1,5;2,5\n3,5;4,5\n", "", "column1 numeric, column2 numeric\n1.5|2.5\n3.5|4.5"},
		{"1,a;b,3\n2,c;d,4\n", "", "column1 bigint, column2 text, column3 bigint\n1|a;b|3\n2|c;d|4"},
		{"a,b\nc,d\n", "header=false", "column1 text, column2 text\na|b\nc|d"},
		{"1,2\n3,4\n", "header=true", "1 bigint, 2 bigint\n3|4"},
		{"city,2023,2024\nOslo,1,2\n", "", "city text, 2023 bigint, 2024 bigint\nOslo|1|2"},
		{"a,,a,a_2,\n1,2,3,4,5\n", "", "a bigint, column2 bigint, a_3 bigint, a_2 bigint, column5 bigint\n1|2|3|4|5"},
		{",v\n0,x\n1,y\n", "", "column1 bigint, v text\n0|x\n1|y"},
		{"a,b\n", "", "a text, b text"},
		{"Our members\nname,city\nAnn,Oslo\n", "", "name text, city text\nAnn|Oslo"},
		{"my tags\na;b\nc;d\n", "", "my tags text\na;b\nc;d"},
		{"price\n1,5\n2,25\n", "", "price numeric\n1.5\n2.25"},
		{"n\n1\n\n3\n", "", "n bigint\n1\n∅\n3"},
		{"note\na;b\nplain\nc;d\n", "", "note text\na;b\nplain\nc;d"},
		{"a,b\n\"x\ny\",\"say \"\"hi\"\"\"\n5\" pipe,\"\"\n", "", "a text, b text\nx\ny|say \"hi\"\n5\" pipe|"},
		{"a,b\n\"say \\\"hi\\\"\",1\n", "", "a text, b bigint\nsay \"hi\"|1"},
		{"a\tb\n\"Weird Al\" Y\t1\n", "", "a text, b bigint\n\"Weird Al\" Y|1"},
		{"a,b\n x ,\" y \"\n", "keep_spaces=true", "a text, b text\n x | y "},
		{"code,n\nNA,NA\nUS,1\n", "", "code text, n bigint\nNA|∅\nUS|1"},
		{"\"s\",\"n\"\n\"NA\",1\nNA,2\n\"x\",3\n", "", "s text, n bigint\nNA|1\n∅|2\nx|3"},
		{"a,b\n-999,NULL\n1,-999\n,\n", "null=-999", "a bigint, b text\n∅|NULL\n1|∅"},
		{"a,b\n1,2\n,\n", "keep_blank_rows=true", "a bigint, b bigint\n1|2\n∅|∅"},
		{"a,b\n#x,\"\n1,2\n", "comment=#", "a bigint, b bigint\n1|2"},
		{"x,y\nz,w\na,b\n1,2\n", "skip=2", "a bigint, b bigint\n1|2"},
		{"a,b\n1,2\n3\n", "null_padding=true", "a bigint, b bigint\n1|2\n3|∅"},
		{"a,b\n01,2\n", "types=A int", "a integer, b bigint\n1|2"},
		{"a,b\n1.50,2\n", "all_varchar=true", "a text, b text\n1.50|2"},
		{"", "columns=a int", "a integer"},
		{"a;b\n1,234;1.000\n", "decimal_separator=,", "a numeric, b bigint\n1.234|1000"},
		{"a;b\n1.234;0,5\n", "", "a bigint, b numeric\n1234|0.5"},
		{"a,b\n03/04/2024,1\n", "date_order=dmy", "a date, b bigint\n2024-04-03|1"},
		{"a,b\n03/04/2024,04/25/2024\n", "", "a date, b date\n2024-03-04|2024-04-25"},
		{"a,b\nkg,m\n1,2\n3,4\n", "skip_units=true", "a bigint, b bigint\n1|2\n3|4"},
		{"a,b,c\ns,kg,m\n,Avg,Min\n0,1,2\n1,3,4\n", "skip_units=true", "a bigint, b bigint, c bigint\n0|1|2\n1|3|4"},
		{"a,b,n\nTotal Energies,buy,1\nTotal for March,,1\nx,buy,2\n", "skip_totals=true", "a text, b text, n bigint\nTotal Energies|buy|1\nx|buy|2"},
		{"a,n\nTotal Energies,1\nTotal sales,1\n", "skip_totals=true", "a text, n bigint\nTotal Energies|1"},
		{"1,oops\n2,5\n3,7\n", "", "column1 bigint, column2 text\n1|oops\n2|5\n3|7"},
		{"k,2024-01-01\na,1\nb,2\n", "", "k text, 2024-01-01 bigint\na|1\nb|2"},
		{"Account,ACME\nOn,2024-12-02\n\nday,n\n2024-01-01,5\n", "", "day date, n bigint\n2024-01-01|5"},
		{"% one\n% two, three\nt,v\n1,2\n", "", "t bigint, v bigint\n1|2"},
		{"# x\na,b\n# in kg, in m\n1,2\n#3,4\n#end\n", "", "a text, b bigint\n1|2\n#3|4"},
		{"a,b\n1,2\n# note\n", "", "a bigint, b bigint\n1|2"},
		{"a;b\n1;192.168.100.200\n", "", "a bigint, b text\n1|192.168.100.200"},
		{"#t,v\n1,2\n", "", "#t bigint, v bigint\n1|2"},
		{"#fff,1\n#000,2\n", "", "column1 text, column2 bigint\n#fff|1\n#000|2"},
		{"name,n\nNone,None\nPark,1\n", "", "name text, n bigint\nNone|∅\nPark|1"},
		{"s,n\nNULL,1\n\\N,2\n", "types=s text", "s text, n bigint\nNULL|1\n∅|2"},
		{"s,n\n\"1,2\",1.234\n", "types=s text", "s text, n numeric\n1,2|1.234"},
		{"# means\n year  ppm\n 2024  421.5\n 2025   42.0\n", "", "year bigint, ppm numeric\n2024|421.5\n2025|42.0"},
		{"# x y\n1 2\n3 4\n", "", "x bigint, y bigint\n1|2\n3|4"},
		{"city      n\nNew York  1\nOslo      2\n", "", "city text, n bigint\nNew York|1\nOslo|2"},
		{"start time\n2024-01-02 10:00\n", "", "start time timestamp\n2024-01-02 10:00:00"},
		{"order id\nAB 1\nCD 2\n", "", "order id text\nAB 1\nCD 2"},
		{encode(t, charmap.Windows1250, "a,n\nŁódź,1\n"), "encoding=windows-1250", "a text, n bigint\nŁódź|1"},
		{"s,k,d,n\nTrades,Data,2024-01-02,2\nTrades,Total,,2\n", "skip_totals=true", "s text, k text, d date, n bigint\nTrades|Data|2024-01-02|2"},
		{"d,cpu,n\n2024-01-02,one,2\n2024-01-02,Total,2\n", "", "d date, cpu text, n bigint\n2024-01-02|one|2\n2024-01-02|Total|2"},
		{"a,b\nx,y\na,b\n", "", "a text, b text\nx|y\na|b"},
		{"k,n\na,1\nb,2\nc,3.5\n,6.5\n", "skip_totals=true", "k text, n numeric\na|1\nb|2\nc|3.5"},
		{"k,n\na,1\nb,2\nc,3\n,7\n", "skip_totals=true", "k text, n bigint\na|1\nb|2\nc|3\n∅|7"},
		{"d,k,n\n---,---,-\n2024-01-02,a,9\n", "skip_units=true", "d date, k text, n bigint\n2024-01-02|a|9"},
		{"a,b\n1,2\nTotal,2\n", "skip_totals=true", "a bigint, b bigint\n1|2"},
		{"kind,n\nnet,2\ntotal,3\n", "", "kind text, n bigint\nnet|2\ntotal|3"},
		{encode(t, japanese.ShiftJIS, "名前,n\n東京都庁,1\n"), "encoding=SJIS", "名前 text, n bigint\n東京都庁|1"},
	} {
		var pairs []string
		if c.options != "" {
			pairs = append(pairs, c.options)
		}
		assert.Equal(t, c.want, read("read_csv", save(t, "x.csv", c.content), pairs...), "%q", c.content)
	}
}

func TestCSVErrorsNameThePlaceAndTheCure(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		content string
		options []string
		want    []string
	}{
		{"d,n\n03/04/2024,1\n05/06/2024,2\n", nil, []string{`"03/04/2024" is ambiguous (file "x.csv", line 2, column "d")`, "date_order"}},
		{"a,d\n25/04/2024,03/04/2024\n", []string{"types=a text"}, []string{"ambiguous", "date_order"}},
		{"a,b\n\"1,2\",1.234\n", nil, []string{`"1.234" is ambiguous`, "decimal_separator"}},
		{"a,b\n$1,1\n€2,2\n", []string{"types=a numeric"}, []string{`"€2" is ambiguous`}},
		{"at,n\n1741770105,1\n", []string{"types=at timestamptz"}, []string{"epoch_unit", "line 2"}},
		{"id,name\n0,a\nid,name,age\n5,b,5\n6,b,6\n7,b,7\n", nil, []string{"extra data", "line 3", "null_padding"}},
		{"k,n\na,1\nb,2\nwho,count,age\nc,3,5\nd,4,6\ne,5,7\nf,6,8\n", nil, []string{"extra data", "line 4"}},
		{"a,b\n1,2\n#note\n", nil, []string{"line 3", "comment"}},
		{"a,n\nx,1\ny,oops,z\nw,2,5\nv,3,6\n", nil, []string{"extra data", "line 3"}},
		{"d,k,n\n2024-01-02,x,2\nMovements Total,,2\n", nil, []string{"line 3", "skip_totals"}},
		{"Ann,oops\nBob,2\n", []string{"columns=name text, n int"}, []string{`"oops"`, "option header"}},
		{encode(t, charmap.Windows1252, "a,b\nZoë,1\n"), nil, []string{"line 2", "encoding", "windows-1252"}},
		{encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "a,b\n"), nil, []string{"line 1", "encoding"}},
		{"a;b\n1,234;x\n", nil, []string{`"1,234" is ambiguous`, "decimal_separator"}},
		{"d,n\n13/04/2024,1\n", []string{"date_order=MDY"}, []string{`"13/04/2024" (file "x.csv", line 2, column "d")`}},
		{"a,b\n\"x\ny\",1\nz,oops\n", []string{"types=b int"}, []string{`22P02`, `"oops" (file "x.csv", line 4, column "b")`}},
		{"a,b\nlong,1\n", []string{"types=a varchar(2)"}, []string{`line 2, column "a"`, `"long"`}},
		{"a,b\n1.5,1\n", []string{"types=a numeric", "decimal_separator=,"}, []string{"decimal comma", "line 2"}},
		{"a,b,c\n1,2\n3,4\n", nil, []string{`missing data for column "c"`, "line 2", "null_padding"}},
		{"a,b\r1,2\r3,4,5\r", nil, []string{"extra data", "line 3", `"3,4,5"`}},
		{"name\nSmith, John\nDoe, Jane\n", nil, []string{"extra data", "line 2", "delimiter"}},
		{"a,b\n1,2\n3,\"open\n4,5\n", nil, []string{"unterminated", "line 3"}},
		{"a,b\n1,\"x\"y\n", nil, []string{"closing quote", "line 2"}},
		{"s,a,b\n,$,-\nx,1,2\ny,3,4\n", nil, []string{"line 2", "skip_units"}},
		{"d,n\n45355,1\n", []string{"types=d date"}, []string{"serial number"}},
		{"a,b\nkg,m\n1,2\n3,4\n", nil, []string{"line 2", "skip_units"}},
		{"s,k,d,n\nTrades,Data,2024-01-02,2\nTrades,Total,,2\n", nil, []string{"line 3", "skip_totals"}},
		{"d,k,n\n---,---,-\n2024-01-02,a,9\n", nil, []string{"line 2", "skip_units"}},
		{"a,b\n1,2\n3,4\nTotal,6\n", nil, []string{"line 4", "skip_totals"}},
		{"a,b\né,1\n\xe9,2\n", nil, []string{"0xe9", "line 3", "encoding"}},
		{encode(t, charmap.Windows1251, "a,b\nМосква,1\n"), nil, []string{"line 2", "encoding"}},
		{"PK\x03\x04\x00\x00", nil, []string{"format zip", "spreadsheet"}},
		{"", nil, []string{"is empty", "columns"}},
		{"a\n1\n", []string{"types=b int"}, []string{`column "b"`}},
		{"a\n1\n", []string{"delimeter=;"}, []string{"not recognized", "delimiter"}},
		{"a\n1\n", []string{"delimiter=;", "sep=;"}, []string{"redundant"}},
		{"a\n1\n", []string{"delimiter=\""}, []string{"must be different"}},
		{"a\n1\n", []string{"force_quote=*"}, []string{"cannot be used"}},
	} {
		got := read("read_csv", save(t, "x.csv", c.content), c.options...)
		for _, part := range append(c.want, "ERROR") {
			assert.Contains(t, got, part, "%q", c.content)
		}
	}
}

func TestAmbiguousColumnSparesTheOthers(t *testing.T) {
	t.Chdir(t.TempDir())
	relation, err := Open(t.Context(), env, "", []string{save(t, "x.csv", "day,n\n03/04/2024,1\n")}, nil)
	require.NoError(t, err)
	lines, err := rows(relation, rowsource.ScanRequest{Fields: []int{1}})
	require.NoError(t, err)
	assert.Equal(t, []string{"1"}, lines)
}

func TestLateValueWidensTheColumn(t *testing.T) {
	t.Chdir(t.TempDir())
	var content strings.Builder
	content.WriteString("a,b,c,d\n")
	for i := range 60_000 {
		fmt.Fprintf(&content, "%d,%d,01/02/2024,x\n", i, i)
	}
	save(t, "x.csv", content.String()+"0.5,late,13/02/2024,é\n")
	got := read("", "x.csv")
	assert.Equal(t, "a numeric, b text, c date, d text\n0|0|2024-02-01|x\n", got[:51])
	assert.True(t, strings.HasSuffix(got, "\n59999|59999|2024-02-01|x\n0.5|late|2024-02-13|é"))
	assert.Contains(t, read("read_csv", "x.csv", "sample_size=100", "date_order=DMY"), `"0.5" (file "x.csv", line 60002, column "a")`)

	save(t, "x.csv", strings.Replace(content.String(), "x", "é", 1)+"1,1,,\xe9\n")
	assert.Contains(t, read("", "x.csv"), `0xe9 (file "x.csv", line 60002)`)
}

// Each case is the cells of a column, and the one that a query which orders by it is told of, if any.
func TestUnreadSpellingsAreNotSortedAsText(t *testing.T) {
	t.Chdir(t.TempDir())
	doubt := func(text string) error {
		relation, err := Open(t.Context(), env, "", []string{save(t, "x.csv", "k,v\n1,\""+text+"\"\n")}, nil)
		require.NoError(t, err)
		return relation.(rowsource.DetectedRelation).Doubt(t.Context(), 1)
	}
	for _, text := range []string{"1.5K", "12kg", "120ms", "3GB", "<0.5", "USD12.50", "12,50 zł"} {
		assert.Contains(t, show(nil, doubt(text)), "values are numbers", text)
	}
	for _, text := range []string{
		"Jan 2024", "Jan-24", "01/2024", "Q1 2024", "3 März 2024", "3 de mayo de 2024", "March 3rd, 2024", "03JAN2024", "2024年1月5日",
		"Mar  4 02:10:01", "31/01/2024 09.30.00", "03-JAN-24 09.30.00.000000 AM", "1/5/2024 9:30:00 a.m.", "Jan 5, 2024 at 9:30 AM",
		"2024-01-01T10:00:00+01:00[Europe/Paris]", "2024-01-01 10:00:00 America/New_York", "100:10:00",
	} {
		assert.Contains(t, show(nil, doubt(text)), "values are dates or times", text)
	}
	for _, text := range []string{
		"12A", "2024-01", "20240101T093000Z", "10.0.0.1", "00:11:22:33:44:55", "12 Main Street", "Market 12", "May", "2024-01-01 10:00:00 started",
	} {
		assert.NoError(t, doubt(text), text)
	}
}

func TestOddCells(t *testing.T) {
	t.Chdir(t.TempDir())
	for cells, odd := range map[string]string{
		"1|2|3|x": "x", "1|2|x": "", "1|-|NA|2|3|x": "x", "007|1|2|x": "", "a|b": "", "1.2.10|1.3.11": "", "192.168.100.200": "",
		"1.5|2.5|1,5": "1,5", "$1|$2|€3": "€3", "$1|$ -": "$ -", "5%|10%": "5%", "12 kg|3 kg": "12 kg", "9007199254740993|NaN": "NaN",
		"2024-01-02|2024-01-03|2024-01-04|2024-02-30": "2024-02-30", "13/01/2024|01/13/2024": "01/13/2024", "2024-01-02 03:04 CST": "2024-01-02 03:04 CST",
		strings.Repeat("word|", 5000) + strings.Repeat("1|", 15_000) + "2": "word",
		strings.Repeat("word|", 5001) + strings.Repeat("1|", 15_000) + "2": "",
	} {
		content := "k,v\n" + `x,"` + strings.ReplaceAll(cells, "|", "\"\nx,\"") + "\"\n"
		relation, err := Open(t.Context(), env, "", []string{save(t, "x.csv", content)}, nil)
		require.NoError(t, err)
		err = relation.(rowsource.DetectedRelation).Doubt(t.Context(), 1)
		if odd == "" {
			assert.NoError(t, err, "%.60s", cells)
		} else {
			assert.ErrorContains(t, err, fmt.Sprintf("because of %q", odd), "%.60s", cells)
		}
	}
}

package pattern_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// kinds makes random queries whose conditions are of the kinds that formulas and indexes serve, over awkward values.
type kinds struct {
	*rand.Rand
	variables []string // that conditions may read, with their dots
	wild      bool     // the rows have values that make arithmetic fail
	long      bool     // there are many rows
	// roundsSums is set once a condition adds up doubles that round, whose sum then depends on the order of adding.
	roundsSums bool
}

func (k *kinds) one(choices ...string) string { return choices[k.IntN(len(choices))] }

// column is a column of the input: a random walk in some type.
type column struct {
	name, sqlType string
	literal       func(level int) string
	wild          []string
}

var kindColumns = []column{
	{"i", "int", func(n int) string { return fmt.Sprint(n) }, []string{"2147483647", "-2147483648", "0"}},
	{"b", "bigint", func(n int) string { return fmt.Sprint(n) }, []string{"9223372036854775807", "9007199254740993", "9007199254740992"}},
	{"n", "numeric", func(n int) string { return fmt.Sprintf("%.2f", float64(n)/4) }, []string{"9e37", "1e-30", "0.333333333333333333333"}},
	{"f", "double precision", func(n int) string { return fmt.Sprint(float64(n) / 4) }, []string{"NaN", "Infinity", "-Infinity", "-0"}},
	{"g", "double precision", func(n int) string { return fmt.Sprint(float64(n) / 10) }, []string{"NaN", "1e308", "-1e308", "1e-320"}},
	{"r", "real", func(n int) string { return fmt.Sprint(float64(n) / 10) }, []string{"NaN", "3e38"}},
	{"s", "text", func(n int) string { return fmt.Sprint("s", n) }, []string{"", "é"}},
	{"t", "timestamp", func(n int) string { return fmt.Sprintf("2024-01-01 %02d:%02d", 12+(n+600)/60-10, (n+600)%60) }, []string{"infinity"}},
}

// input returns rows in the order of the key k, as SQL.
func (k *kinds) input(desc bool) string {
	rows, key := make([]string, 1+k.IntN([]int{12, 80, 400}[k.IntN(3)])), 0
	if k.long {
		rows = make([]string, 100+k.IntN(100))
	}
	nullShare, jumps := []int{0, 0, 3, 40}[k.IntN(4)], k.IntN(3) == 0
	levels := make([]int, len(kindColumns))
	for id := range rows {
		if desc {
			key -= k.IntN(3)
		} else {
			key += k.IntN(3)
		}
		cells := []string{fmt.Sprint(id), fmt.Sprint(key), fmt.Sprint(k.IntN(4))}
		for i, c := range kindColumns {
			levels[i] = min(max(levels[i]+k.IntN(5)-2, -200), 200)
			if jumps {
				levels[i] = k.IntN(41) - 10
			}
			cell := "'" + c.literal(levels[i]) + "'"
			switch {
			case k.IntN(100) < nullShare:
				cell = "NULL"
			case k.wild && k.IntN(60) == 0:
				cell = "'" + k.one(c.wild...) + "'"
			}
			if id == 0 {
				cell += "::" + c.sqlType
			}
			cells = append(cells, cell)
		}
		rows[id] = "(" + strings.Join(cells, ", ") + ")"
	}
	return "(VALUES " + strings.Join(rows, ",\n") + ") AS t(id, k, kind, i, b, n, f, g, r, s, t)"
}

// earlier returns a value of some earlier row.
func (k *kinds) earlier(column string) string {
	read := k.one(k.variables...) + column
	return fmt.Sprintf(k.one("%s", "%s", "%s", "%s", "FIRST(%s)", "FIRST(%s)", "LAST(%s, 1)", "FIRST(%s, 1)", "PREV(%s)", "LAST(%s, 2)"), read)
}

func (k *kinds) aggregate(name, column string) string {
	variable := k.one(k.variables...)
	k.roundsSums = k.roundsSums || (name == "sum(" || name == "avg(") && (column == "g" || column == "r" || column == "n" && k.wild)
	return name + variable + column + ")" + k.one("", "", "", " FILTER (WHERE "+variable+"kind > 1)")
}

func (k *kinds) count() string {
	return k.one("count("+k.one(k.variables...)+"*)", k.aggregate("count(", k.one("i", "s")),
		k.aggregate("count(DISTINCT ", k.one("kind", "s", "g")))
}

// stored returns a value as it stands in some row.
func (k *kinds) stored(column string) string {
	if k.IntN(4) == 0 {
		return k.aggregate(k.one("min(", "max("), column)
	}
	return k.earlier(column)
}

func (k *kinds) constant(column string) string {
	if column == "i" || column == "b" {
		return fmt.Sprint(k.IntN(12) - 2)
	}
	return k.one("0", "0.1", "0.25", "0.3", "0.5", "1", "1.5", "3", "-1", "-0.5")
}

func (k *kinds) number(column string, depth int) string {
	if depth == 0 {
		switch k.IntN(8) {
		case 0, 1, 2:
			return column
		case 3:
			return k.aggregate(k.one("sum(", "avg("), column)
		}
		return k.stored(column)
	}
	a, b, c := k.number(column, k.IntN(depth)), k.number(column, k.IntN(depth)), k.constant(column)
	return fmt.Sprintf(k.one(
		"(%[1]s - %[2]s)", "(%[1]s - %[2]s)", "(%[1]s + %[2]s)", "(%[1]s + %[3]s)", "(%[1]s * %[3]s)", "abs(%[1]s - %[2]s)", "abs(%[1]s - %[2]s)",
		"(%[1]s * %[2]s)", "(%[1]s / %[2]s)", "(%[1]s / NULLIF(%[2]s, 0))", "(%[1]s / 2)", "(- %[1]s)", "greatest(%[1]s, %[2]s)",
		"least(%[1]s, %[2]s, %[3]s)", "coalesce(%[1]s, %[2]s)", "CASE WHEN %[4]s > 2 THEN %[1]s ELSE %[3]s END",
		"(%[1]s - %[4]s)", "sign(%[1]s - %[2]s)",
	), a, b, c, k.count())
}

func (k *kinds) comparison() string {
	op := k.one("<", "<=", ">", ">=", "<", ">", "=", "<>")
	column, numeric := kindColumns[k.IntN(len(kindColumns))].name, kindColumns[k.IntN(6)].name
	switch k.IntN(15) {
	case 10, 11:
		grown := k.one(k.count(), k.aggregate("sum(", "kind"), k.aggregate("sum(", "i"), "max(n) - min(n)")
		return fmt.Sprint(grown, k.one(" > ", " >= "), k.IntN(25))
	case 0, 1:
		return fmt.Sprint(column, " ", k.one("=", "=", "<>", "IS DISTINCT FROM", "IS NOT DISTINCT FROM"), " ", k.earlier(column))
	case 2, 3:
		return fmt.Sprint(k.one(column, column, k.stored(column)), " ", op, " ", k.stored(column))
	case 4:
		return fmt.Sprint(k.count(), " ", op, " ", k.IntN(12))
	case 5:
		centre := k.number(numeric, 0)
		return fmt.Sprintf("%s %s %s - %s AND %s + 2", numeric, k.one("BETWEEN", "NOT BETWEEN"), centre, k.constant(numeric), centre)
	case 6:
		return fmt.Sprintf(k.one("t - %s %s INTERVAL '%d minutes'", "extract(epoch FROM t - %s) %s 60 * %d"), k.stored("t"), op, k.IntN(9))
	case 7:
		return k.one(k.stored(column)+" IS NULL", k.number(numeric, 1)+" IS NOT NULL", k.earlier("kind")+" > 1", "MATCH_NUMBER() < 5",
			fmt.Sprintf("kind IN (%s, %s)", k.earlier("kind"), k.earlier("i")), k.aggregate(k.one("bool_or(", "bool_and("), "i > 0"))
	case 8, 9:
		return fmt.Sprint(k.number(numeric, k.IntN(3)), " ", op, " ", k.number(numeric, k.IntN(2)))
	}
	return fmt.Sprint(k.number(numeric, k.IntN(3)), " ", op, " ", k.constant(numeric))
}

func (k *kinds) rowLocal() string {
	return k.one("kind = 1", "kind <> 1", "kind < 2", "kind >= 2", "kind > 0", "kind <> NEXT(kind, 1) IS NOT FALSE")
}

// condition puts a conjunct on the row alone first, since it is tested first wherever it stands.
func (k *kinds) condition() string {
	a, b, own := k.comparison(), k.comparison(), k.rowLocal()
	historic := fmt.Sprintf(k.one("%[1]s", "%[1]s", "%[1]s", "%[1]s AND %[2]s", "(%[1]s OR %[2]s)", "NOT (%[1]s)", "(%[3]s OR %[1]s)",
		"NOT (%[1]s AND %[2]s AND %[3]s)", "kind = a.kind AND %[1]s"), a, b, own)
	return k.one(historic, historic, k.rowLocal()+" AND "+historic)
}

var kindPatterns = []string{
	"a+ b? c?", "a b+ c?", "a b*? c", "a b+? c", "a b* c", "a{2,} b c?", "a b*? c b*? c", "a b* c+", "a+? c b?", "a (b | c)+? a",
	"(a | b)+? c", "(a | b)* c", "a (b c)+", "a b{0,5} c{1,3}?", "a b*? (c | a)", "a b c", "a{9,} b? c", "a b*? c",
	"a+? b*? c", "PERMUTE(a, b*? c)", "a (b | c)*", "a (c | b)*? a", "a (b | a | c){2,} c",
}

// query returns a query, and its span or -1.
func (k *kinds) query(desc bool) (sql string, span int64) {
	k.variables, k.wild = []string{"", "", "a.", "a.", "a.", "b.", "c.", "u."}, k.IntN(3) == 0
	shape, span := k.one(kindPatterns...), int64(-1)
	within := ""
	if k.IntN(3) == 0 {
		span = int64(k.IntN(60))
		within = fmt.Sprint("WITHIN ", span)
	}
	definitions := []string{"c AS " + k.condition()}
	if shape == "a b*? c b*? c" && k.IntN(2) == 0 {
		shape, definitions = "a x*? b x*? c", append(definitions, "b AS "+k.condition())
	} else if strings.HasPrefix(shape, "(a | b)") && k.IntN(4) > 0 {
		definitions = append(definitions, "a AS kind = 1", "b AS "+k.one("kind <> 1", "kind > 1", "kind > 0", "true"))
	} else {
		for _, v := range []string{"a", "b"} {
			definitions = append(definitions, k.one("", "", v+" AS "+k.rowLocal(), v+" AS "+k.condition()))
		}
	}
	return k.statement(desc, shape, within, definitions), span
}

func (k *kinds) statement(desc bool, shape, within string, definitions []string) string {
	order := "k"
	if desc {
		order = "k DESC"
	}
	return fmt.Sprintf("SELECT * FROM %s\nMATCH_RECOGNIZE (ORDER BY %s %s AFTER MATCH SKIP %s\nPATTERN (%s) %s SUBSET u = (%s)\nDEFINE %s)",
		k.input(desc), order, labelMeasures, k.one("PAST LAST ROW", "PAST LAST ROW", "TO NEXT ROW", "TO NEXT ROW", "TO LAST c"),
		shape, within, k.one("a, c", "a, b", "b, c"), strings.Join(slices.DeleteFunc(definitions, func(d string) bool { return d == "" }), ",\n"))
}

var dependentPatterns = []string{
	"a x*? b y*? c", "a x*? b y*? c", "a x* b y* c", "a x+? b y{0,9} c+", "x*? a x*? b y*? c",
	"a x*? b c", "a x*? b? y*? c", "a (x | y)+? b x*? c", "a x*? b x*? c x*? a",
}

// dependentQuery returns a query, and its span or -1, in which a step that few rows pass reads the row of a step that many do.
func (k *kinds) dependentQuery(desc bool) (sql string, span int64) {
	beyond := func(v string, most int) string {
		column := k.one("i", "b", "n * 4", "g * 10")
		return fmt.Sprintf(k.one("%[1]s > %[2]s.%[1]s + %[3]d", "%[1]s <= %[2]s.%[1]s - %[3]d", "abs(%[1]s - PREV(%[2]s.%[1]s)) > %[3]d",
			"NEXT(%[1]s) = %[2]s.%[1]s + %[3]d"), column, v, k.IntN(most))
	}
	k.variables, k.wild, k.long = []string{"", "a.", "b.", "u."}, k.IntN(8) == 0, true
	shape, span, within := k.one(dependentPatterns...), int64(-1), ""
	if k.IntN(2) == 0 {
		span = int64(20 + k.IntN(100))
		within = fmt.Sprint("WITHIN ", span)
	}
	definitions := []string{
		k.one("", "a AS "+k.rowLocal(), "a AS count(c.*) = 0 OR "+beyond("c", 20)),
		k.one("", "", "x AS "+k.one("kind < 4", "kind < 3", "i < a.i + 9")),
		"b AS " + k.one(beyond("a", 4), beyond("a", 4), k.rowLocal()),
		"c AS " + k.one("", "", k.rowLocal()+" AND ", beyond("a", 9)+" AND ", k.comparison()+" AND ") + beyond(k.one("b", "b", "u", "a"), 30),
	}
	if k.IntN(4) == 0 {
		same := k.one("kind", "s", "n", "f")
		definitions[2] = fmt.Sprintf(k.one("b AS %[1]s = a.%[1]s", "b AS FIRST(%[1]s) = %[1]s", "b AS %[1]s = a.%[1]s OR kind = 0"), same)
		definitions[3] += fmt.Sprintf(" AND %[1]s %[2]s b.%[1]s", same, k.one("=", "<>", ">"))
	}
	if strings.HasSuffix(shape, " a") && k.IntN(2) == 0 {
		shape, definitions = strings.TrimSuffix(shape, "a")+"d", append(definitions, "d AS "+beyond("c", 20))
	}
	return k.statement(desc, shape, within, definitions), span
}

// monotoneQuery returns a query, and its span or -1, whose runs end where an aggregate that only grows passes a threshold.
func (k *kinds) monotoneQuery(desc bool) (sql string, span int64) {
	k.variables, k.long = []string{"", "", "a.", "u."}, true
	grown := k.one(k.aggregate("max(", "i")+" - i", "i - "+k.aggregate("min(", "i"), k.aggregate("max(", "n")+" - "+k.aggregate("min(", "n"),
		k.aggregate("count(DISTINCT ", "s"), k.aggregate("max(", "f")+" + "+k.aggregate("sum(", "kind"), k.aggregate("sum(", "i"))
	shape := k.one("a+? c b?", "a+ c? b?", "a+ b+ c", "b a+? c", "b+ a*? c", "(a | b)+? c", "a b+ a+? c",
		"(a | b)* c", "b (a | x)*? c", "b (a | x)+ c", "(b (a | x)*?){2} c")
	definitions := []string{
		k.one("", "a AS kind > 0", "a AS kind = FIRST(kind)", fmt.Sprint("a AS ", grown, " < ", k.IntN(20))),
		k.one("", "b AS kind = 0", "b AS kind < 3"),
		fmt.Sprint("c AS ", grown, k.one(" > ", " >= ", " < "), k.IntN(20)),
	}
	if strings.Contains(shape, "|") {
		// The plain matcher tries every way of labelling the rows of such a loop.
		return k.statement(desc, shape, "WITHIN 8", definitions), 8
	}
	return k.statement(desc, shape, "", definitions), -1
}

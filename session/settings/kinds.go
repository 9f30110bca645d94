package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minidb/minidb/internal/sqlerr"
)

// typed makes the access to a field from the two conversions of its type.
func typed[T any](typeName string, field func(*Values) *T, parse func(name, text string) (T, error), format func(T) string) access {
	return access{
		Type:   typeName,
		format: func(v *Values) string { return format(*field(v)) },
		parse: func(v *Values, name, text string) error {
			value, err := parse(name, text)
			if err == nil {
				*field(v) = value
			}
			return err
		},
	}
}

func freeText(field func(*Values) *string) access {
	return typed("string", field, func(_, text string) (string, error) { return text, nil }, strings.Clone)
}

func choice(choices []string, field func(*Values) *string) access {
	a := typed("enum", field, func(name, text string) (string, error) { return parseChoice(name, text, choices) }, strings.Clone)
	a.Choices = choices
	return a
}

// toggle is a choice between two words that is held as a boolean.
func toggle(unset, set string, field func(*Values) *bool) access {
	choices := []string{unset, set}
	a := typed("enum", field, func(name, text string) (bool, error) {
		chosen, err := parseChoice(name, text, choices)
		return chosen == set, err
	}, either(unset, set))
	a.Choices = choices
	return a
}

func boolean(field func(*Values) *bool) access {
	return typed("bool", field, ParseBool, either("off", "on"))
}

func integer(least, most int, field func(*Values) *int) access {
	return typed("integer", field, func(name, text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil {
			return 0, invalidValue(name, text)
		}
		if n < least || n > most {
			return 0, outOfRange(name, text, strconv.Itoa(least), strconv.Itoa(most))
		}
		return n, nil
	}, strconv.Itoa)
}

func size(least int64, field func(*Values) *int64) access {
	const most = 1 << 60
	return typed("string", field, func(name, text string) (int64, error) {
		return sizeUnits.parse(name, text, least, most)
	}, sizeUnits.format)
}

func duration(field func(*Values) *time.Duration) access {
	const most = math.MaxInt32 * int64(time.Millisecond)
	return typed("string", field, func(name, text string) (time.Duration, error) {
		nanos, err := timeUnits.parse(name, text, 0, most)
		return time.Duration(nanos), err
	}, func(d time.Duration) string { return timeUnits.format(int64(d)) })
}

// fixed is a setting of PostgreSQL's for which minidb has one value. Drivers may set it to that.
func fixed(typeName, value string) access {
	return access{
		Type:   typeName,
		format: func(*Values) string { return value },
		parse: func(_ *Values, name, text string) error {
			if on, _ := ParseBool(name, text); on && value == "on" || strings.EqualFold(text, value) {
				return nil
			}
			return unsupportedValue(name, text, value)
		},
	}
}

func ofPool(typeName string, choices ...string) access {
	return access{Type: typeName, Choices: choices, parse: func(v *Values, name, text string) error {
		_, err := v.Pool.Set(name, text)
		return err
	}}
}

// ParseBool reads the value of a Boolean setting or option.
func ParseBool(name, text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "on", "true", "t", "yes", "y", "1":
		return true, nil
	case "off", "false", "f", "no", "n", "0":
		return false, nil
	}
	return false, sqlerr.New(sqlerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
}

func parseChoice(name, text string, choices []string) (string, error) {
	if word := strings.ToLower(text); slices.Contains(choices, word) {
		return word, nil
	}
	return "", invalidValue(name, text).WithHint("Available values: %s.", strings.Join(choices, ", "))
}

func either(unset, set string) func(bool) string {
	return func(b bool) string {
		if b {
			return set
		}
		return unset
	}
}

type unit struct {
	name   string
	amount int64
}

// units are the suffixes of a quantity, largest first, and what a bare number counts.
type units struct {
	named []unit
	bare  int64
}

var (
	sizeUnits = units{[]unit{{"TB", 1 << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}}, 1 << 10}
	timeUnits = units{[]unit{{"d", 864e11}, {"h", 36e11}, {"min", 6e10}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}}, 1e6}
)

func (u units) parse(name, text string, least, most int64) (int64, error) {
	trimmed := strings.TrimSpace(text)
	number := strings.TrimRightFunc(trimmed, func(r rune) bool { return r >= 'A' })
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return 0, invalidValue(name, text)
	}
	scale := u.bare
	if suffix := trimmed[len(number):]; suffix != "" {
		i := slices.IndexFunc(u.named, func(candidate unit) bool { return strings.EqualFold(candidate.name, suffix) })
		if i < 0 {
			return 0, invalidValue(name, text).WithHint("Valid units for this parameter are %s.", u.names())
		}
		scale = u.named[i].amount
	}
	smallest := u.named[len(u.named)-1].amount
	amount = math.Round(amount*float64(scale/smallest)) * float64(smallest)
	if math.IsNaN(amount) || amount < float64(least) || amount > float64(most) {
		return 0, outOfRange(name, text, u.format(least), u.format(most))
	}
	return int64(amount), nil
}

func (u units) format(amount int64) string {
	for _, candidate := range u.named {
		if amount != 0 && amount%candidate.amount == 0 {
			return strconv.FormatInt(amount/candidate.amount, 10) + candidate.name
		}
	}
	return "0"
}

func (u units) names() string {
	var names []string
	for _, candidate := range slices.Backward(u.named) {
		names = append(names, strconv.Quote(candidate.name))
	}
	return strings.Join(names, ", ")
}

func invalidValue(name, text string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, text)
}

func outOfRange(name, text, least, most string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "%s is outside the valid range for parameter %q (%s .. %s)", text, name, least, most)
}

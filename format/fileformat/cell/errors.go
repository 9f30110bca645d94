package cell

import (
	"errors"

	"github.com/minidb/minidb/internal/sqlerr"
)

// ErrAmbiguous is the cause of the errors for a cell that has two readings. Such a cell is not a bad one: it needs an option.
var ErrAmbiguous = errors.New("ambiguous")

func errAmbiguousNumber(text []byte) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "the number %q is %w", text, ErrAmbiguous).
		WithDetail("Its mark could come before decimals or between thousands, and the file does not tell which.").
		WithHint("Set the option decimal_separator to '.' or ','.")
}

func errAmbiguousDate(text []byte, mixed bool) error {
	err := sqlerr.New(sqlerr.InvalidDatetimeFormat, "the date %q is %w", text, ErrAmbiguous).
		WithHint("Set the option date_order to 'DMY', 'MDY' or 'YMD', as in read_csv('file.csv', date_order => 'DMY').")
	if mixed {
		return err.WithDetail("Its column has dates with the day first and dates with the month first.")
	}
	return err.WithDetail("The file does not tell the order of its day and month.")
}

func errEpoch(text []byte) error {
	if countDigits(text) == serialDigits {
		return sqlerr.New(sqlerr.InvalidDatetimeFormat, "the date %q is %w", text, ErrAmbiguous).
			WithDetail("It looks like a spreadsheet's serial number of a day.").
			WithHint("Set the option epoch_unit to 'spreadsheet'.")
	}
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, "the time %q is %w", text, ErrAmbiguous).
		WithDetail("It looks like a count since the epoch, in a unit that the file does not tell.").
		WithHint("Set the option epoch_unit to 's', 'ms', 'us' or 'ns'.")
}

func errEpochRange(text []byte) error {
	return sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range: %q", text).WithHint("Check the option epoch_unit.")
}

func errOtherCurrency(text []byte, usual string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "the amount %q is %w", text, ErrAmbiguous).
		WithDetail("Its column also has amounts in %s.", usual).
		WithHint("Read the column as text, and take the signs off in the query.")
}

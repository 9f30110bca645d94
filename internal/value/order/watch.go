package order

// stretchRows is how many rows a sort handles between two looks at whether it is still wanted: a few milliseconds' worth.
const stretchRows = 1 << 18

// watch tells a long sort when to give up. The zero value, and nil, never do.
type watch struct {
	stopped func() error
	rows    int // handled since the last look
	err     error
}

// quits notes that some rows are about to be handled, and reports whether the sort should end instead.
func (w *watch) quits(rows int) bool {
	if w == nil || w.stopped == nil {
		return false
	}
	w.rows += rows
	if w.rows >= stretchRows && w.err == nil {
		w.rows, w.err = 0, w.stopped()
	}
	return w.err != nil
}

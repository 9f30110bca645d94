package vector

// Width returns the bytes that the texts or elements of rows from to to would take if each row had its own copy.
// That can be far more than v holds, since rows may share them. For arrays of texts it is an estimate.
func (v *Vector) Width(from, to int) int64 {
	var length int64
	switch {
	case v.Dict != nil:
		for _, code := range v.Data[from:to] {
			length += v.Dict.Spans[code] & MaxLength
		}
	case v.Type.Array || v.Type.HoldsBytes():
		for _, span := range v.Data[from:to] {
			length += span & MaxLength
		}
	}
	if v.Type.Array && length > 0 {
		const laneBytes = 8
		return length * int64(laneBytes+len(v.Elems.Bytes)/max(v.Elems.Len(), 1))
	}
	return length
}

// UncodedWidth sums the Width of the columns that a copy would duplicate: not those that share a dictionary,
// nor any that was left empty because nobody reads it.
func (b *Batch) UncodedWidth(from, to int) (width int64) {
	for _, column := range b.Cols {
		if column.Dict == nil && column.Len() == b.Len {
			width += column.Width(from, to)
		}
	}
	return width
}

// BatchBytes returns the Width from which a batch is cut into smaller ones, for a statement with the given memory limit.
func BatchBytes(limit int64) int64 {
	// A statement has a few batches for each operator of each worker.
	const batchesPerLimit, least, most = 64, 128 << 10, 4 << 20
	return min(max(limit/batchesPerLimit, least), most)
}

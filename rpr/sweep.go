package rpr

// sweep is the loop of Find for a chain with no frame, SEEK or timeouts. It keeps the scan's state out of the matcher,
// and stops before the first attempt that a walk does not decide. It returns what is left of maxRows.
func (m *Matcher) sweep(maxMatches, maxRows, maxSegments int) int {
	c, starts, partitions, stop := m.chain, m.guarded.starts, m.Partitions, m.count
	if m.Open {
		stop = max(stop-windowRows*len(c), int(partitions[len(partitions)-2]))
	}
	row, number, partition := m.progress.Row, m.progress.Matches, m.attempt.Partition
	for row < stop && len(m.found.List) < maxMatches && maxRows > 0 && len(m.found.Segments) < maxSegments {
		if row = starts.next(row, stop); row == stop {
			break
		}
		for row >= int(partitions[partition+1]) {
			partition, number = partition+1, 0
		}
		end, ok := c.walk(row, int(partitions[partition+1]))
		if !ok {
			break
		}
		if m.InSpan != nil && !m.withinSpan(row, end) {
			if m.nothingShorter(row, end) {
				row++
				continue
			}
			if end, ok = c.walk(row, m.SpanEnd(row, end)); !ok {
				break
			}
		}
		found := c.collect(&m.found.Segments, row)
		next, err := m.Skip.resume(row, row, end, found)
		if err != nil {
			break
		}
		number++
		match := grown(&m.found.List)
		match.Number, match.Partition, match.Origin = number, int32(partition), int32(row)
		match.Start, match.End, match.Head, match.Last, match.Partial = int32(row), int32(end), found.head, found.last, false
		row, maxRows = next, maxRows-(end-row)
	}
	if partition != m.attempt.Partition {
		m.enterPartition(partition)
	}
	m.progress = Progress{Row: row, Matches: number}
	return maxRows
}

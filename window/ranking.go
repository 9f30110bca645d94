package window

import (
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
)

// ranking is the functions of a row's place alone: row_number, the ranks, cume_dist and ntile.
type ranking struct {
	*geometry
	function plan.WindowFunc
	out      *vector.Vector

	// For a piece of a partition: the rows and the groups of peers that came before the first row's group.
	rowsBefore, groupsBefore int64

	buckets     *lookup // ntile's argument, which is read from the first row of each partition
	firstRows   []int32
	counts      *vector.Vector
	carriedTile vector.Value
}

func (r *ranking) needs() needs {
	if r.function == plan.RowNumber || r.function == plan.Rank || r.function == plan.DenseRank {
		return needsNeighbours
	}
	return needsSurvey
}

func (r *ranking) prepare() error {
	if r.before == 0 {
		r.rowsBefore, r.groupsBefore = 0, 0
	}
	if r.buckets != nil {
		r.buckets.load(r.Rows)
	}
	return nil
}

func (r *ranking) settled() int {
	if r.function != plan.CumeDist {
		return r.Rows.Len
	}
	_, starts := r.peers()
	return int(starts[len(starts)-2])
}

func (r *ranking) firstNeeded(row int) int { return row }

func (r *ranking) drop(rows int) error {
	switch r.function {
	case plan.RowNumber:
	case plan.Ntile:
		if err := r.readBuckets(0, 1); err != nil {
			return err
		}
		r.carriedTile = r.counts.Value(0)
	default:
		groupOf, _ := r.peers()
		r.rowsBefore, r.groupsBefore = r.rowsBeforePeers(rows, 0), r.groupsBefore+int64(groupOf[rows])
	}
	return nil
}

// rowsBeforePeers returns a row's rank less one, given where its partition starts.
func (r *ranking) rowsBeforePeers(row int, start int32) int64 {
	if group := r.groupOf[row]; group > 0 {
		return r.before + int64(r.peerStarts[group]-start)
	}
	return r.rowsBefore
}

func (r *ranking) eval(from, to int) (*vector.Vector, error) {
	r.out.Resize(to - from)
	partitions := r.partitions()[from:to]
	switch r.function {
	case plan.RowNumber:
		results, starts, first := r.out.Data[:len(partitions)], r.Starts, r.before+int64(from)+1
		for i, partition := range partitions {
			results[i] = first + int64(i) - int64(starts[partition])
		}
	case plan.Ntile:
		return r.out, r.ntile(from, partitions)
	default:
		r.rank(from, partitions)
	}
	return r.out, nil
}

func (r *ranking) rank(from int, partitions []int32) {
	groupOf, peerStarts := r.peers()
	ranks, fractions := r.out.Data, r.out.Floats()
	for i, partition := range partitions {
		row, start := from+i, r.Starts[partition]
		switch r.function {
		case plan.Rank:
			ranks[i] = r.rowsBeforePeers(row, start) + 1
		case plan.DenseRank:
			ranks[i] = r.groupsBefore + int64(groupOf[row]-groupOf[start]) + 1
		case plan.PercentRank:
			fractions[i] = float64(r.rowsBeforePeers(row, start)) / float64(max(r.size(partition)-1, 1))
		default:
			fractions[i] = float64(r.before+int64(peerStarts[groupOf[row]+1]-start)) / float64(r.size(partition))
		}
	}
}

// readBuckets sets counts to ntile's argument for each of the rows from to to.
func (r *ranking) readBuckets(from, to int) error {
	if r.before > 0 {
		return r.counts.Fill(r.carriedTile, to-from)
	}
	r.firstRows = r.firstRows[:0]
	for _, partition := range r.partitions()[from:to] {
		r.firstRows = append(r.firstRows, r.Starts[partition])
	}
	return r.buckets.at(r.firstRows, r.counts)
}

func (r *ranking) ntile(from int, partitions []int32) error {
	if err := r.readBuckets(from, from+len(partitions)); err != nil {
		return err
	}
	for i, partition := range partitions {
		buckets := r.counts.Data[i]
		if r.counts.IsNull(i) {
			r.out.SetNull(i)
			continue
		}
		if buckets <= 0 {
			return sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
		}
		// The first buckets are one row larger than the others.
		place, size := r.before+int64(from+i)-int64(r.Starts[partition]), r.size(partition)
		small, larger := size/buckets, size%buckets
		if place < larger*(small+1) {
			r.out.Data[i] = place/(small+1) + 1
		} else {
			r.out.Data[i] = (place-larger)/small + 1
		}
	}
	return nil
}

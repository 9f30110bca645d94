package live

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/minidb/minidb/internal/value/vector"
)

// pendingRows are rows that were on time and are not settled yet. They are whole rows of the source, unfiltered,
// so that a view's next definition can take them over.
type pendingRows struct {
	shelf    *shelf
	queue    pendingQueue
	arrivals int64
}

type pendingRow struct {
	time    instant
	arrival int64 // breaks ties
	ticket  ticket
}

func (a pendingRow) compare(b pendingRow) int {
	return cmp.Or(a.time.compare(b.time), cmp.Compare(a.arrival, b.arrival))
}

func (a *pendingRow) before(b *pendingRow) bool {
	return a.time.before(b.time) || a.time == b.time && a.arrival < b.arrival
}

// pendingQueue is a heap with the earliest row first.
type pendingQueue struct{ heapArray[pendingRow] }

func (q *pendingQueue) Less(i, j int) bool { return q.Items[i].before(&q.Items[j]) }

// add takes the listed rows of a batch. times has an entry for each row of the batch.
func (p *pendingRows) add(batch *vector.Batch, rows []int32, times []instant) error {
	first, err := p.shelf.add(batch, rows)
	if err = cmp.Or(err, p.queue.Reserve(len(rows))); err != nil {
		return err
	}
	for i, row := range rows {
		p.arrivals++
		p.queue.Items = append(p.queue.Items, pendingRow{time: times[row], arrival: p.arrivals, ticket: first + ticket(i)})
		heap.Push(&p.queue, nil)
	}
	return nil
}

// earliest returns the time of the next row to settle, or the end.
func (p *pendingRows) earliest() instant {
	if p.queue.Len() == 0 {
		return end
	}
	return p.queue.Items[0].time
}

// removeBefore takes out the earliest rows before a bound, and appends their tickets, which are good until the next tidy.
// It stops at about a batch of rows, but never between two of one time.
func (p *pendingRows) removeBefore(bound instant, tickets []ticket) []ticket {
	last := noTime
	for p.earliest().before(bound) && (len(tickets) < vector.DefaultBatchRows || p.earliest() == last) {
		last = p.earliest()
		tickets = append(tickets, p.queue.Items[0].ticket)
		heap.Pop(&p.queue)
	}
	p.shelf.release(len(tickets))
	return tickets
}

// tickets yields every ticket, in the order in which the rows will settle.
func (p *pendingRows) tickets(yield func(*ticket) bool) {
	// A sorted list is still a heap.
	slices.SortFunc(p.queue.Items, pendingRow.compare)
	for i := range p.queue.Items {
		if !yield(&p.queue.Items[i].ticket) {
			return
		}
	}
}

func (p *pendingRows) tidy() error { return p.shelf.tidy(p.tickets, 0) }

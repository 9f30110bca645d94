package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/plan"
	"github.com/minidb/minidb/plan/eval"
)

// Statistics records what each node of a plan did. The zero value is ready for use. Read it after Close.
type Statistics struct {
	mutex sync.Mutex
	nodes map[plan.Node]*NodeStatistics
}

// NodeStatistics sums what a node did over all the times that it ran.
type NodeStatistics struct {
	Loops   int64 // zero if the node never ran, or ran as part of its parent
	Rows    int64
	Time    time.Duration // with its inputs; of workers that ran side by side, the longest
	Details []Detail
}

// Detail is a fact that only some nodes have: a Text, or else a Count.
type Detail struct {
	Label string
	Text  string
	Count int64
}

// Node returns what a node did.
func (s *Statistics) Node(node plan.Node) (result NodeStatistics) {
	s.update(node, func(n *NodeStatistics) { result = *n })
	return result
}

func (s *Statistics) update(node plan.Node, change func(*NodeStatistics)) {
	if s == nil {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.nodes == nil {
		s.nodes = map[plan.Node]*NodeStatistics{}
	}
	if s.nodes[node] == nil {
		s.nodes[node] = &NodeStatistics{}
	}
	change(s.nodes[node])
}

// note sets a detail of a node, such as its method. Like count, it is safe for concurrent use.
func (r *run) note(node plan.Node, label, text string) {
	r.Statistics.update(node, func(n *NodeStatistics) { n.detail(label).Text = text })
}

// count adds to a detail of a node.
func (r *run) count(node plan.Node, label string, count int64) {
	r.Statistics.update(node, func(n *NodeStatistics) { n.detail(label).Count += count })
}

func (n *NodeStatistics) detail(label string) *Detail {
	at := slices.IndexFunc(n.Details, func(d Detail) bool { return d.Label == label })
	if at < 0 {
		at, n.Details = len(n.Details), append(n.Details, Detail{Label: label})
	}
	return &n.Details[at]
}

// measure opens a node so that its rows and time are recorded.
func (r *run) measure(node plan.Node, open func() (source, error)) (source, error) {
	if r.Statistics == nil {
		return open()
	}
	start := time.Now()
	src, err := open()
	if err != nil {
		return nil, err
	}
	return &measured{source: src, statistics: r.Statistics, node: node, opening: time.Since(start)}, nil
}

type measured struct {
	source
	statistics *Statistics
	node       plan.Node
	opening    time.Duration
	rows       atomic.Int64

	mutex   sync.Mutex
	cursors []*measuredCursor
}

func (m *measured) newCursor(env *eval.Env) (rowsource.Cursor, error) {
	input, err := m.source.newCursor(env)
	cursor := &measuredCursor{input: input, rows: &m.rows}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.cursors = append(m.cursors, cursor)
	return cursor, err
}

func (m *measured) close() error {
	var longest time.Duration
	for _, cursor := range m.cursors {
		longest = max(longest, cursor.time)
	}
	m.statistics.update(m.node, func(n *NodeStatistics) {
		n.Loops++
		n.Rows += m.rows.Load()
		n.Time += m.opening + longest
	})
	return m.source.close()
}

type measuredCursor struct {
	input rowsource.Cursor
	rows  *atomic.Int64
	time  time.Duration
}

func (c *measuredCursor) spend(start time.Time) { c.time += time.Since(start) }

func (c *measuredCursor) Claim() (int, bool, error) {
	defer c.spend(time.Now())
	return c.input.Claim()
}

func (c *measuredCursor) Next() (*vector.Batch, error) {
	defer c.spend(time.Now())
	batch, err := c.input.Next()
	if batch != nil {
		c.rows.Add(int64(batch.Len))
	}
	return batch, err
}

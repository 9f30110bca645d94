package rpr

import (
	"encoding/binary"
	"unsafe"
)

// memo remembers how searches from a state and a position ended. It holds while attempts have the same limit,
// so it is shared by all attempts in a partition, unless a frame or a span moves the limit along with them.
//
// Where the rest of the pattern reads no history, a failure is one bit, and the first success at a position has a slot.
// Everything else is an entry under a key of state, position and the values still to be read.
type memo struct {
	keyed bool // whether states that read the history are remembered at all
	// overlapping is set if a later attempt can meet the path of a success.
	overlapping bool

	epoch          uint64 // what states remember counts only if it is of this epoch
	held           scope
	failures       map[stateWord]uint64
	entries        map[string]entry
	entryBytes     int64
	slots          []slot // by position
	slotsInUse     int
	generation     uint64 // how often the entries have been dropped
	sharesSegments bool
	entriesAtBegin int
	mostPerAttempt int
}

// scope is what the outcomes of an epoch depend on.
type scope struct {
	partitionEnd, frameEnd, limit int
	growing                       bool
}

func (w *worker) scope() scope {
	return scope{w.attempt.PartitionEnd, w.attempt.FrameEnd, w.limit, w.growing}
}

type stateWord struct {
	state stateID
	word  int32
}

type entry struct {
	outcome outcome
	hasPath bool // a probe learns that there is a path, but not the preferred one
	path    path
}

type slot struct {
	generation uint64 // of the memo, if the slot is in use
	state      stateID
	path       path
}

// stateMemo is the part of the memo that lives in a state.
type stateMemo struct {
	epoch uint64
	// failedBits is the word of failures last written. Only earlier words go to the map, and most searches have none.
	failedBits  uint64
	failedIndex int32
	spilledEnd  int32 // no word from here on is in the map
	hasEntries  bool
	// ruledOut is a long stretch of positions known to hold no exit, so that scanning it again costs nothing.
	ruledOut stretch
}

type stretch struct{ from, to int32 }

func (s stretch) has(at int) bool { return int(s.from) <= at && at < int(s.to) }

const (
	// maxUnsharedFrames is the length of path that is cheaper to find again than to remember.
	maxUnsharedFrames = 16
	// minRuledOut is the length of stretch that is cheaper to scan again than to remember.
	minRuledOut = 128
	// minTrimmed is the number of entries or segments that is never worth trimming.
	minTrimmed = 1 << 16
	// The sizes of map entries, with the maps' slack.
	failureBytes, entryBytes = 40, 80
)

func (m *memo) footprint() int64 {
	return int64(len(m.failures))*failureBytes + m.entryBytes + int64(len(m.slots))*int64(unsafe.Sizeof(slot{}))
}

// size counts the entries and the slots in use.
func (m *memo) size() int { return len(m.entries) + m.slotsInUse }

// forget starts a new epoch.
func (m *memo) forget() {
	m.epoch++
	m.held, m.failures, m.mostPerAttempt = scope{}, nil, 0
	m.dropEntries()
}

func (m *memo) dropEntries() {
	m.generation++
	m.entries, m.entryBytes, m.slotsInUse, m.entriesAtBegin, m.sharesSegments = nil, 0, 0, 0, false
}

func (s *search) beginAttempt() {
	if now := s.scope(); now != s.memo.held {
		s.memo.forget()
		s.memo.held = now
	}
	if s.memo.size() == 0 {
		return
	}
	// Keys that hold something of the start row are never met again. Dropping entries only once they outnumber
	// several times what one attempt makes bounds both the memory and the work that may have to be done again.
	s.memo.mostPerAttempt = max(s.memo.mostPerAttempt, s.memo.size()-s.memo.entriesAtBegin)
	s.memo.entriesAtBegin = s.memo.size()
	if len(s.memo.entries) > 4*s.memo.mostPerAttempt+minTrimmed {
		s.memo.dropEntries()
	}
}

// current returns a state's memo for writing.
func (s *search) current(id stateID) *stateMemo {
	m := &s.graph.states[id].stateMemo
	if m.epoch != s.memo.epoch {
		*m = stateMemo{epoch: s.memo.epoch}
	}
	return m
}

// recall tells how a search from a state of the current epoch ended, if that is known. A success sets the tail.
func (s *search) recall(id stateID, row int, probe bool) (result outcome, known bool) {
	if s.failedWord(id, row>>6)>>(row&63)&1 != 0 {
		return failed, true
	}
	if s.memo.slotsInUse > 0 && s.memo.slots[row].state == id && s.memo.slots[row].generation == s.memo.generation {
		s.tail = s.memo.slots[row].path
		return succeeded, true
	}
	if !s.graph.states[id].hasEntries {
		return failed, false
	}
	found, known := s.memo.entries[string(s.keyOf(id, row))]
	if !known || found.outcome == succeeded && !found.hasPath && !probe {
		return failed, false
	}
	s.tail = found.path
	return found.outcome, true
}

func (s *search) failedWord(id stateID, word int) uint64 {
	switch m := &s.graph.states[id].stateMemo; {
	case int(m.failedIndex) == word:
		return m.failedBits
	case word < int(m.spilledEnd):
		return s.memo.failures[stateWord{id, int32(word)}]
	}
	return 0
}

func (s *search) rememberFailure(id stateID, row int) {
	switch {
	case !s.program.uses(Memos):
	case s.graph.states[id].reads != 0:
		s.store(id, row, entry{outcome: failed})
	default:
		m := s.current(id)
		if word := row >> 6; word != int(m.failedIndex) {
			s.switchWord(id, word)
		}
		m.failedBits |= 1 << (row & 63)
	}
}

func (s *search) switchWord(id stateID, word int) {
	m := &s.graph.states[id].stateMemo
	if m.failedBits != 0 {
		if s.memo.failures == nil {
			s.memo.failures = map[stateWord]uint64{}
		}
		s.memo.failures[stateWord{id, m.failedIndex}], m.spilledEnd = m.failedBits, max(m.spilledEnd, m.failedIndex+1)
	}
	m.failedBits, m.failedIndex = s.failedWord(id, word), int32(word)
}

// rememberSuccess must be called for the frames of a path from the last to the first, since it rewinds the history.
func (s *search) rememberSuccess(id stateID, row int, found path) {
	s.rewind(row)
	if s.graph.states[id].reads != 0 || !s.takeSlot(id, row, found) {
		s.store(id, row, entry{outcome: succeeded, hasPath: true, path: found})
	}
}

func (s *search) takeSlot(id stateID, row int, found path) bool {
	if len(s.memo.slots) <= s.rows.count {
		s.memo.slots = make([]slot, s.rows.count+1)
	}
	free := &s.memo.slots[row]
	if free.generation == s.memo.generation {
		return false
	}
	free.generation, free.state, free.path = s.memo.generation, id, found
	s.memo.slotsInUse++
	s.memo.sharesSegments = true
	s.current(id) // so that the search asks
	return true
}

func (s *search) rememberViable(frames []frame) (err error) {
	if !s.program.uses(Memos) || len(frames) <= maxUnsharedFrames {
		return nil
	}
	for i := len(frames) - 1; i >= 0 && err == nil; i-- {
		s.rewind(int(frames[i].from))
		s.store(s.graph.edges[frames[i].edge].owner, int(frames[i].from), entry{outcome: succeeded})
		err = s.pollAt(i)
	}
	return err
}

func (s *search) store(id stateID, row int, e entry) {
	if s.graph.states[id].reads != 0 && !s.memo.keyed {
		return
	}
	if s.memo.entries == nil {
		s.memo.entries = map[string]entry{}
	}
	key := s.keyOf(id, row)
	s.memo.entries[string(key)] = e
	s.memo.entryBytes += entryBytes + int64(len(key))
	s.memo.sharesSegments = s.memo.sharesSegments || e.hasPath
	s.current(id).hasEntries = true
}

func (s *search) keyOf(id stateID, row int) []byte {
	return s.memoKey(id, s.graph.states[id].reads, row)
}

// memoKey returns the key of a state at a position. It is valid until the next call.
func (w *worker) memoKey(id stateID, reads uint64, row int) []byte {
	w.key = binary.LittleEndian.AppendUint64(w.key[:0], uint64(id)<<32|uint64(row))
	if reads != 0 {
		w.key = w.host.History.AppendKey(w.key, reads, row)
	}
	return w.key
}

func (s *search) ruledOut(id stateID) stretch {
	if m := &s.graph.states[id].stateMemo; m.epoch == s.memo.epoch {
		return m.ruledOut
	}
	return stretch{}
}

func (s *search) noteRuledOut(id stateID, from, to int) {
	if to-from >= minRuledOut {
		s.widenRuledOut(id, stretch{int32(from), int32(to)})
	}
}

func (s *search) widenRuledOut(id stateID, found stretch) {
	if !s.program.uses(Memos) {
		return
	}
	known := &s.current(id).ruledOut
	if found.from <= known.to && known.from <= found.to {
		found = stretch{min(found.from, known.from), max(found.to, known.to)}
	}
	*known = found
}

package session

// Span is a stretch of a transaction: all of it, or what follows a savepoint. A server's portal lasts as long as the span
// that it was bound in.
type Span struct{ ended bool }

// Ended reports whether the span was rolled back, or its transaction is over.
func (s *Span) Ended() bool { return s.ended }

// Span returns the span that the session is in. Between transactions it has ended.
func (s *Session) Span() *Span {
	t := s.txn
	if t == nil {
		return &Span{ended: true}
	}
	// Spans are made on demand. One that was made before the latest savepoint would survive a rollback to that.
	if n := len(t.savepoints); len(t.spans) == 0 || n > 0 && t.savepoints[n-1].spans == len(t.spans) {
		t.spans = append(t.spans, &Span{})
	}
	return t.spans[len(t.spans)-1]
}

// endSpans ends all but the first few.
func (t *transaction) endSpans(keep int) {
	for _, span := range t.spans[keep:] {
		span.ended = true
	}
	t.spans = t.spans[:keep]
}

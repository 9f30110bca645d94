package live

import (
	"math"

	"github.com/minidb/minidb/internal/spill"
)

// pool holds many short lists in one array. A list that outgrows its room moves to the end, and leaves a gap.
type pool[T any] struct{ spill.Array[T] }

type list struct {
	at        uint32
	len, room int32
}

// of returns the items of a list, which are valid until any list is next lengthened.
func (p *pool[T]) of(l list) []T { return p.Items[l.at:][:l.len] }

func (p *pool[T]) append(l *list, item T) error {
	if l.len == l.room {
		if err := p.move(l, 2*int(l.len)+1); err != nil {
			return err
		}
	}
	p.Items[int(l.at)+int(l.len)] = item
	l.len++
	return nil
}

// set replaces the items of a list, by its own first ones or by some from outside the pool.
func (p *pool[T]) set(l *list, items []T) error {
	if len(items) == 0 || l.len > 0 && &items[0] == &p.Items[l.at] {
		l.len = int32(len(items))
		return nil
	}
	if len(items) > int(l.room) {
		if err := p.move(l, max(len(items), 2*int(l.room))); err != nil {
			return err
		}
	}
	l.len = int32(len(items))
	copy(p.of(*l), items)
	return nil
}

func (p *pool[T]) move(l *list, room int) error {
	if room > math.MaxInt32 || int64(len(p.Items))+int64(room) > math.MaxUint32 {
		return errTooMuchState
	}
	at, err := p.Extend(room)
	if err != nil {
		return err
	}
	copy(p.Items[at:], p.of(*l))
	l.at, l.room = uint32(at), int32(room)
	return nil
}

package live

import "github.com/minidb/minidb/internal/spill"

// heapArray is all of heap.Interface but Less.
type heapArray[T any] struct{ spill.Array[T] }

func (q *heapArray[T]) Len() int      { return len(q.Items) }
func (q *heapArray[T]) Swap(i, j int) { q.Items[i], q.Items[j] = q.Items[j], q.Items[i] }

// Push and Pop pass no item, which would be an allocation: the caller appends it before, or reads it before.
func (q *heapArray[T]) Push(any) {}

func (q *heapArray[T]) Pop() any {
	q.Items = q.Items[:len(q.Items)-1]
	return nil
}

// Package top keeps the first N of a stream of items, in bounded memory.
package top

import "slices"

// A List keeps the first few of any number of items, in a total order.
type List[T any] struct {
	Limit   int // zero for no limit
	Compare func(a, b T) int
	items   []T
}

// Add offers an item.
func (s *List[T]) Add(item T) {
	if s.items = append(s.items, item); s.Limit > 0 && len(s.items) >= 2*s.Limit {
		s.Sorted()
	}
}

// Sorted returns the items that are kept.
func (s *List[T]) Sorted() []T {
	slices.SortStableFunc(s.items, s.Compare)
	if s.Limit > 0 && len(s.items) > s.Limit {
		s.items = slices.Delete(s.items, s.Limit, len(s.items))
	}
	return s.items
}

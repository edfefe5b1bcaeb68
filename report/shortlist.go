package report

import "slices"

// A shortlist keeps the first few of any number of items, in a total order.
type shortlist[T any] struct {
	limit   int // zero for no limit
	compare func(a, b T) int
	items   []T
}

func (s *shortlist[T]) add(item T) {
	if s.items = append(s.items, item); s.limit > 0 && len(s.items) >= 2*s.limit {
		s.sorted()
	}
}

func (s *shortlist[T]) sorted() []T {
	slices.SortStableFunc(s.items, s.compare)
	if s.limit > 0 && len(s.items) > s.limit {
		s.items = slices.Delete(s.items, s.limit, len(s.items))
	}
	return s.items
}

package graph

import "slices"

// push is append for a column that can grow long.
func push[T any](column []T, value T) []T { return append(grow(column, 1), value) }

// grow makes room for more values. It doubles all but a very long column, where append would add a
// quarter and so leave four times the column's size as garbage.
func grow[T any](column []T, more int) []T {
	const maxDoubling = 1 << 18
	if len(column)+more <= cap(column) {
		return column
	}
	spare := max(more, 8, min(cap(column), maxDoubling), cap(column)/4)
	return append(make([]T, 0, cap(column)+spare), column...)
}

// reach returns a column that is long enough to have the index, with zeros in what is new.
func reach[T any, I ~uint32](column []T, index I) []T {
	if missing := int(index) + 1 - len(column); missing > 0 {
		return grow(column, missing)[:index+1]
	}
	return column
}

func shrink[T any](column []T) []T {
	if cap(column)-len(column) > len(column)/8 {
		return slices.Clone(column)
	}
	return column
}

package unpack

import (
	"errors"
	"testing"
)

func TestBudget(t *testing.T) {
	for _, test := range []struct {
		name             string
		packed, expanded int64
		want             error
	}{
		{"a large dump in gzip", 20 << 20, 5 << 30, nil},
		{"small, however dense", 100, RatioFreeSize, nil},
		{"a bomb", 10 << 10, RatioFreeSize + 1, errTooDense},
		{"endless", 1 << 30, MaxExpanded + 1, errTooLarge},
	} {
		var b budget
		b.packedBytes.Store(test.packed)
		b.expandedBytes.Store(test.expanded)
		if got := b.check(); !errors.Is(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

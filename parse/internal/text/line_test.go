package text

import (
	"math"
	"testing"
)

func TestUintRefusesOnlyWhatOverflows(t *testing.T) {
	for _, test := range []struct {
		text       string
		base, want uint64
		ok         bool
	}{
		{"18446744073709551615)", 10, math.MaxUint64, true},
		{"18446744073709551616)", 10, 0, false},
		{"ffffffffFFFFFFFF)", 16, math.MaxUint64, true},
		{"000000000000000000ff)", 16, 255, true},
		{"10000000000000000)", 16, 0, false},
		{")", 10, 0, false},
	} {
		if got, rest, ok := Uint([]byte(test.text), test.base); got != test.want || ok != test.ok || ok && string(rest) != ")" {
			t.Errorf("Uint(%q) = %d, %q, %v", test.text, got, rest, ok)
		}
	}
}

package identity

import (
	"cmp"
	"strings"
)

const digits = "0123456789"

// CompareNames orders names as people do: dump-2 comes before dump-10.
func CompareNames(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		if !isDigit(x[0]) || !isDigit(y[0]) {
			if x[0] != y[0] {
				return cmp.Compare(rank(x[0]), rank(y[0]))
			}
			x, y = x[1:], y[1:]
			continue
		}
		var m, n string
		m, x = cutNumber(x)
		n, y = cutNumber(y)
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(a, b))
}

// rank puts the dot first, so that "dump.txt" comes before "dump-2.txt" and "dump (2).txt".
func rank(c byte) int {
	if c == '.' {
		return -1
	}
	return int(c)
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func cutNumber(text string) (number, rest string) {
	rest = strings.TrimLeft(text, digits)
	return strings.TrimLeft(text[:len(text)-len(rest)], "0"), rest
}

// LastNumber returns the last number in a name, without leading zeros.
func LastNumber(name string) string {
	name = name[:strings.LastIndexAny(name, digits)+1]
	number, _ := cutNumber(name[len(strings.TrimRight(name, digits)):])
	return number
}

// NumberedAlike reports whether two paths differ in nothing but their numbers and their compression.
func NumberedAlike(a, b string) bool { return withoutDigits(a) == withoutDigits(b) }

func withoutDigits(file string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(digits, r) {
			return -1
		}
		return r
	}, uncompressed(file))
}

func uncompressed(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, ".gz"), ".zst")
}

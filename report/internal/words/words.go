// Package words writes the numbers in a report the way that a person would.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Number returns n with thousands separators.
func Number(n int) string { return humanize.Comma(int64(n)) }

// Count returns "1 thread" or "2,000 threads".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.Contains(noun, " in flight"), strings.Contains(noun, " that "), strings.Contains(noun, " on "):
		first, rest, _ := strings.Cut(noun, " ")
		return Count(n, first) + " " + rest
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Capitalized returns a sentence with its first letter in upper case.
func Capitalized(sentence string) string { return strings.ToUpper(sentence[:1]) + sentence[1:] }

// Verb returns the form of a verb that agrees with n.
func Verb(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Duration returns d in the one unit that suits it, to about two digits.
func Duration(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return Decimal(d.Hours()/24) + " days"
	case d >= 2*time.Hour:
		return Decimal(d.Hours()) + " h"
	case d >= 2*time.Minute || d == time.Minute:
		return Decimal(d.Minutes()) + " min"
	case d >= time.Second:
		return Decimal(d.Seconds()) + " s"
	}
	return Decimal(d.Seconds()*1000) + " ms"
}

// Decimal returns x with a decimal place only if it is under 10.
func Decimal(x float64) string {
	switch {
	case x >= 10:
		return Number(int(x + 0.5))
	case x >= 0.1:
		return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0")
	}
	return strconv.FormatFloat(x, 'g', 1, 64)
}

// Percent returns a share between 0 and 1 as a percentage.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*min(share, 1)) }

// Series returns "10 → 20 → 30", leaving out the middle of a long one.
func Series(counts []int) string {
	var parts []string
	for i, count := range counts {
		switch {
		case len(counts) <= 5 || i < 2 || i >= len(counts)-2:
			parts = append(parts, Number(count))
		case i == 2:
			parts = append(parts, "…")
		}
	}
	return strings.Join(parts, " → ")
}

// List returns "a, b and c", or "a, b, c and 4 more" for more than limit.
func List(items []string, limit int) string {
	if len(items) > limit {
		return fmt.Sprintf("%s and %s more", strings.Join(items[:limit], ", "), Number(len(items)-limit))
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

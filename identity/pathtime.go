package identity

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A PathTime is what a path says about when a dump was taken.
type PathTime struct {
	time.Time      // zero if it says nothing
	Clock     bool // it has a time of day, and not only a date
}

// timeSyntax is a date with or without a time of day, which may be spread over folders, or a Unix
// time. A bare hour needs a T or folders round it, since other numbers follow dates too.
const timeSyntax = `20\d\d(?:/month=|[-_./])?[01]\d(?:/day=|[-_./])?[0-3]\d` +
	`(?:[-_.T ]?[0-2]\d(?:[0-5]\d[0-5]\d|[-_.:h][0-5]\d[-_.:m][0-5]\ds?)(?:[.,]\d{1,9})?` + zoneSyntax +
	`|/[0-2]\d(?:[0-5]\d[0-5]\d|[-_:][0-5]\d[-_:][0-5]\d)` + zoneSyntax + // With dots it would be an IP address.
	`|[-_T ][0-2]\d[-:h]?[0-5]\d` + zoneSyntax + `|(?:T|/hour=)[0-2]\dZ?)?` +
	`|1[5-9]\d{8}(?:\d{3})?`

const (
	zoneSyntax = `(?:Z|\+\d\d:?\d\d|-\d\d:\d\d)?`
	// foldersSyntax is the layout of Firehose and Fluent Bit, which goes on to hours and minutes.
	foldersSyntax = `20\d\d/[01]\d/[0-3]\d/[0-2]\d(?:/[0-5]\d){0,2}`
)

// TimePattern is a regular expression, without groups, for the times that [ParseTime] reads.
const TimePattern = foldersSyntax + `|` + timeSyntax

var (
	timeInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\D)(?:(` + foldersSyntax + `)/|(` + timeSyntax + `)(?:\D|$))`)
	})
	zoneAtEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\+\d\d:?\d\d|-\d\d:\d\d)$`) })
)

// CutTimes returns the last of the most exact times in a path, and the path without any of them.
func CutTimes(text string) (best PathTime, rest string) {
	var kept strings.Builder
	for mayHoldTime(text) {
		spans := timeInText().FindStringSubmatchIndex(text)
		if spans == nil {
			break
		}
		start, end := max(spans[2], spans[4]), max(spans[3], spans[5])
		at := ParseTime(text[start:end])
		// Eight or ten digits amid letters are more likely part of a hash.
		inWord := start > 0 && isLetter(text[start-1]) && end < len(text) && isLetter(text[end])
		if at.IsZero() || inWord {
			kept.WriteString(text[:end])
		} else {
			kept.WriteString(text[:start] + timeMark)
			if at.Clock || !best.Clock {
				best = at
			}
		}
		text = text[end:]
	}
	return best, withoutMarks(kept.String() + text)
}

const timeMark = "\x00"

func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// withoutMarks closes the gaps that times have left, and drops the folders that were only a time.
func withoutMarks(text string) string {
	if !strings.Contains(text, timeMark) {
		return text
	}
	var names []string
	for name := range strings.SplitSeq(text, "/") {
		for strings.Contains(name, timeMark) {
			before, after, _ := strings.Cut(name, timeMark)
			if strings.HasSuffix(before, "=") { // as in "dt=2027-01-03"
				before = ""
			}
			if before = strings.TrimRight(before, "-_.@ "); before == "" {
				after = strings.TrimLeft(after, "-_@ ")
			}
			name = before + after
		}
		names = append(names, name)
	}
	last := names[len(names)-1]
	root := text[:len(text)-len(strings.TrimPrefix(text, "/"))]
	return root + strings.Join(append(slices.DeleteFunc(names[:len(names)-1], func(name string) bool { return name == "" }), last), "/")
}

// ParseTime reads what matches [TimePattern], as UTC unless it names a zone.
func ParseTime(text string) PathTime {
	const (
		layout               = "20060102150405"
		dateDigits, toMinute = 8, 12
	)
	if text[0] == '1' {
		millis, _ := strconv.ParseInt((text + "000")[:13], 10, 64) // All are digits.
		return PathTime{time.UnixMilli(millis).UTC(), true}
	}
	zone := zoneAtEnd().FindString(text)
	digits := onlyDigits(strings.TrimSuffix(text, zone))
	if len(digits) < toMinute { // In "2027-01-03-02:00", that was no zone.
		zone, digits = "", onlyDigits(text)
	}
	seconds := (digits + "000000")[:len(layout)]
	if len(digits) > len(layout) {
		seconds += "." + digits[len(layout):]
	}
	at, err := time.Parse(layout+"Z0700", seconds+cmp.Or(strings.ReplaceAll(zone, ":", ""), "Z"))
	if err != nil {
		return PathTime{}
	}
	return PathTime{at.UTC(), len(digits) > dateDigits}
}

func onlyDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

// mayHoldTime spares most paths the regular expression.
func mayHoldTime(text string) bool {
	const leastDigits = 8
	return len(onlyDigits(text)) >= leastDigits
}

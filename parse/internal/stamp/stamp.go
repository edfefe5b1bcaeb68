// Package stamp finds the time in the prefix of a log's line. Package identity reads those in paths.
package stamp

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The separators are loose because each logger has its own.
var pattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\D)(?:` +
		`((20\d\d)[-_./]?(\d\d)[-_./]?(\d\d)[-_.T ]?(\d\d)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:[.,](\d{1,9})(Z|\+\d\d:?\d\d|-\d\d:\d\d)?|(Z|\+\d\d:?\d\d|-\d\d:\d\d))?)` +
		`|((1[5-9]\d{8})(\d{3})?))(?:\D|$)`)
})

// The groups of pattern.
const (
	calendar = 1 + iota
	year
	month
	day
	hour
	minute
	second
	fraction
	zoneAfterFraction
	zoneAfterSecond
	epoch
	epochSeconds
	epochMillis
)

// Find returns the first time in text, and where it stands. The time is zero if there is none, and
// is read as UTC if it names no zone. Unix times in seconds or milliseconds count too.
func Find(text string) (at time.Time, start, end int) {
	if !strings.ContainsAny(text, "12") {
		return time.Time{}, 0, 0
	}
	spans := pattern().FindStringSubmatchIndex(text)
	if spans == nil {
		return time.Time{}, 0, 0
	}
	group := func(i int) string { return text[max(spans[2*i], 0):max(spans[2*i+1], 0)] }
	if group(epoch) != "" {
		millis, _ := strconv.ParseInt((group(epochSeconds) + group(epochMillis) + "000")[:13], 10, 64) // All are digits.
		return time.UnixMilli(millis).UTC(), spans[2*epoch], spans[2*epoch+1]
	}
	layout := "20060102150405"
	value := group(year) + group(month) + group(day) + group(hour) + group(minute) + group(second)
	if digits := group(fraction); digits != "" {
		value += "." + digits
	}
	if zone := group(zoneAfterFraction) + group(zoneAfterSecond); zone != "" {
		layout, value = layout+"Z0700", value+strings.ReplaceAll(zone, ":", "")
	}
	at, err := time.Parse(layout, value)
	if err != nil {
		return time.Time{}, 0, 0
	}
	return at.UTC(), spans[2*calendar], spans[2*calendar+1]
}

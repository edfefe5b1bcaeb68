package java

import (
	"bytes"
	"time"

	"taskdump/parse/internal/text"
)

// Version reads the JDK version at the front of b, such as "21.0.3+9-LTS" or "1.8.0_392-b08",
// and returns it without its build, and its feature release. Both are zero if there is none.
func Version(b []byte) (version string, major int) {
	rest := bytes.TrimLeft(b, "0123456789._")
	digits := b[:len(b)-len(rest)]
	feature, _, ok := text.Uint(bytes.TrimPrefix(digits, []byte("1.")), 10)
	if !ok || feature > 999 {
		return "", 0
	}
	// Up to JDK 8, HotSpot had numbers of its own: "25.392-b08" is no JDK 25.
	if bytes.HasPrefix(rest, []byte("-b")) && bytes.Count(digits, []byte(".")) == 1 {
		switch {
		case feature >= 25:
			return "", 8
		case feature >= 21:
			return "", 7
		}
		return "", 6
	}
	return string(digits), int(feature)
}

// Time reads the date and time at the front of b, in any of the spellings that the JVM and its
// loggers use. A time without a zone is read as UTC.
func Time(b []byte) (t time.Time, rest []byte, ok bool) {
	const layout = "2006-01-02T15:04:05"
	if len(b) < len(layout) || b[0]-'0' > 9 || b[4] != '-' && b[4] != '/' || b[13] != ':' {
		return time.Time{}, b, false
	}
	rest = b[len(layout):]
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && rest[1]-'0' <= 9 {
		rest = bytes.TrimLeft(rest[1:], "0123456789")
	}
	stamp := bytes.Clone(b[:len(b)-len(rest)])
	stamp[4], stamp[7], stamp[10] = '-', '-', 'T'
	for _, zone := range [...]string{"-07:00", "-0700", "Z", ""} {
		if len(zone) <= len(rest) {
			if t, err := time.Parse(layout+zone, string(stamp)+string(rest[:len(zone)])); err == nil {
				return t.UTC(), rest[len(zone):], true
			}
		}
	}
	return time.Time{}, b, false
}

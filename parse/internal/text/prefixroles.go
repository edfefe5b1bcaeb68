package text

import (
	"bytes"
	"slices"
	"strings"

	"taskdump/parse/internal/stamp"
)

const maxClock = len("2006-01-02T15:04:05.000000000+07:00 ")

// clockIn returns the offset of the first date and time in text, or -1.
func clockIn(text []byte) int {
	at, start, _ := stamp.Find(string(text[:min(len(text), MaxPrefix)]))
	if at.IsZero() {
		return -1
	}
	return start
}

var (
	levels = strings.Fields("trace debug info notice warn warning error severe critical fatal dbg inf wrn err v d i w e")
	// These words are part of a time, or name a stream or a zone.
	neutral = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun am pm utc gmt stdout stderr out f")
)

// assignRoles guesses which fields name the process that wrote a line. A collector puts its source
// first, or after the time; but what follows the time in a prefix with a level is a program's own
// thread and logger, unless it has the form `host program[pid]`.
func (x *prefix) assignRoles(body []byte, texts [][]byte) {
	clock, offset := clockIn(body), 0
	isLevel := make([]bool, len(texts))
	for i, text := range texts {
		offset += bytes.Index(body[offset:], text)
		if offset <= clock && clock < offset+len(text) {
			x.fields[i].clockAt = clock - offset
		}
		offset += len(text)
		if isLevel[i] = namesLevel(text); isLevel[i] && i == len(texts)-1 && bytes.HasPrefix(x.gap, []byte(" ")) {
			x.column = len(text) + len(x.gap)
		}
	}
	logger, inLogger := slices.Contains(isLevel, true), false
	for i, text := range texts {
		timeLike := x.fields[i].clockAt >= 0 || hasTimeOfDay(text) || isNumeric(bytes.TrimLeft(text, "[(#+")) && bytes.Count(text, []byte(".")) != 3
		inLogger = inLogger || logger && (timeLike || isLevel[i])
		switch word := bareWord(text); {
		case timeLike, isLevel[i], word == "", slices.Contains(neutral, word), isSourceLine(text), namesThread(text):
		case hasPID(text), i+1 < len(texts) && hasPID(texts[i+1]), namesInstance(text),
			i == 0 && len(texts) > 1 && string(texts[1]) == "|":
			x.fields[i].writer, x.fields[i].certain = true, true
		default:
			x.fields[i].writer, x.fields[i].possible = !inLogger, true
		}
	}
}

func bareWord(text []byte) string {
	return strings.ToLower(string(bytes.TrimFunc(text, func(r rune) bool { return r > 'z' || !isWord(byte(r)) })))
}

func namesLevel(text []byte) bool {
	word := bareWord(text[bytes.LastIndexByte(text, '=')+1:])
	klog := len(word) == len("i0102") && isNumeric([]byte(word[1:]))
	return slices.Contains(levels, word) || klog && slices.Contains(levels, word[:1])
}

// isNumeric reports whether text is a number, a time or a duration.
func isNumeric(text []byte) bool {
	for _, c := range text {
		if isWord(c) && !isDigit(c) && strings.IndexByte("TZmsh", c) < 0 {
			return false
		}
	}
	return len(text) > 0 && isDigit(text[0])
}

func hasTimeOfDay(text []byte) bool {
	for ; len(text) >= len("0:00:00"); text = text[1:] {
		if isDigit(text[0]) && text[1] == ':' && isDigit(text[2]) && isDigit(text[3]) && text[4] == ':' && isDigit(text[5]) {
			return true
		}
	}
	return false
}

func hasPID(text []byte) bool {
	name, rest, _ := bytes.Cut(text, []byte("["))
	_, rest, ok := Uint(rest, 10)
	return len(name) > 0 && ok && bytes.HasPrefix(rest, []byte("]"))
}

// namesInstance recognizes kubectl's [pod/NAME/CONTAINER] and Cloud Foundry's [APP/PROC/WEB/0].
func namesInstance(text []byte) bool {
	return bytes.HasPrefix(text, []byte("[pod/")) || bytes.HasPrefix(text, []byte("[APP/"))
}

func isSourceLine(text []byte) bool {
	return slices.ContainsFunc([]string{".go:", ".java:", ".kt:"}, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}

// namesThread recognizes the usual names of JVM threads, as loggers print them.
func namesThread(text []byte) bool {
	name := strings.ToLower(string(text))
	has := func(word string) bool { return strings.Contains(name, word) }
	return (text[0] == '[' || text[0] == '(') && !has("/") &&
		slices.ContainsFunc([]string{" ", "main", "thread", "exec", "nio", "dispatcher", "pool"}, has)
}

package text

import (
	"bytes"
	"slices"
	"strings"
)

// A record is the envelope of lines that are a quoted value in a structured log: JSON, logfmt or CSV.
type record struct {
	key     []byte // what stands before the value, such as `"msg":` or `msg=`; empty if it has no name
	ordinal int    // of a nameless value among the line's quoted ones

	writerKeys [][]byte
	clockKey   []byte
	streamed   bool // the values are pieces of a stream, and bring their own line ends

	text, writer []byte
	last         recordTemplate // of the line that writer is from
}

// writerNames are the fields by which log collectors tell their sources apart.
var writerNames = []string{"pod", "pod_name", "podname", "k8s.pod.name", "container_name", "host", "hostname", "_hostname",
	"instance", "logstream", "logstreamname", "pid", "_pid"}

// learnEncoding returns the envelope of a line in which a dump's text is quoted or escaped, or nil.
func (s *scanner) learnEncoding(line []byte) envelope {
	if at := s.quotedDump(line, s.depth); at >= 0 {
		if x := listOf(line, at); x != nil {
			return x
		}
		r := newRecord(line, at)
		if start := recordStart(line[:at]); len(r.key) > 0 && !isBlank(line[:start]) && start <= MaxPrefix {
			return newPrefix(s.pass, line[:start], false) // The inner scanner will find the record.
		}
		return r
	}
	const enoughLines = 2
	if bytes.Count(line[:min(len(line), lookaheadBytes)], []byte(`\n`)) >= enoughLines && line[0] != '{' {
		var out payload
		escaped := &noise{escapes: true}
		if escaped.open(line[:min(len(line), lookaheadBytes)], &out); s.hasDump(out.text, maxWrappings) {
			return escaped
		}
	}
	return nil
}

// quotedDump returns the offset of the quoted value that has a line of a dump in it, or -1.
func (s *scanner) quotedDump(line []byte, depth int) int {
	const sample = 1 << 20
	keywords := s.keywords.search()
	for at, value := range quotedValues(line) {
		if keywords.next(line[at+1:]) < len(value) && s.hasDump(appendUnescaped(nil, value[:min(len(value), sample)]), depth) {
			return at
		}
	}
	return -1
}

func (s *scanner) hasDump(text []byte, depth int) bool {
	for keywords := s.keywords.search(); keywords.next(text) < len(text); {
		text = text[bytes.LastIndexByte(text[:keywords.next(text)], '\n')+1:]
		line, length := Line(text)
		if len(s.openings(line, keywords.formatsIn(text, length))) > 0 || depth < maxWrappings && s.quotedDump(line, depth+1) >= 0 {
			return true
		}
		text = text[length:]
	}
	return false
}

// keyBefore returns the `"name":` or `name=` that text ends in, if it does.
func keyBefore(text []byte) []byte {
	const maxKey = 100
	text = text[max(len(text)-maxKey, 0):]
	if name, ok := bytes.CutSuffix(bytes.TrimRight(text, " "), []byte(":")); ok {
		if name, ok = bytes.CutSuffix(bytes.TrimRight(name, " "), []byte(`"`)); ok && bytes.IndexByte(name, '"') >= 0 {
			return text[bytes.LastIndexByte(name, '"'):]
		}
	}
	if bytes.HasSuffix(text, []byte("=")) {
		return text[bytes.LastIndexAny(text, " \t")+1:]
	}
	return nil
}

// recordStart returns the offset of the first brace or `name=` field.
func recordStart(text []byte) int {
	at := bytes.IndexAny(text, `{="`)
	if at < 0 || text[at] == '"' {
		return 0
	}
	if text[at] == '{' {
		return len(bytes.TrimRight(text[:at], "["))
	}
	return bytes.LastIndexAny(text[:at], " \t") + 1
}

// newRecord learns the layout of a line whose message has its opening quote at the given offset.
func newRecord(line []byte, at int) *record {
	r := &record{key: bytes.Clone(keyBefore(line[:at]))}
	for range quotedValues(line[:at]) {
		r.ordinal++
	}
	end := min(at+1+len(quoted(line[at+1:])), len(line))
	around := slices.Concat(line[max(at-lookaheadBytes, 0):at], line[end:min(end+lookaheadBytes, len(line))])
	for i, c := range around {
		if c != ':' && c != '=' {
			continue
		}
		value := bytes.TrimLeft(around[i+1:], " ")
		key := keyBefore(around[:len(around)-len(value)])
		switch name := strings.ToLower(string(bytes.Trim(key, `":= `))); {
		case name == "" || bytes.Equal(key, r.key):
		case slices.Contains(writerNames, name) && len(r.writerKeys) < len(writerNames):
			r.writerKeys = append(r.writerKeys, key)
		case r.clockKey == nil && isClockName(name) && clockIn(fieldValue(value)) == 0:
			r.clockKey = key
		}
	}
	// Docker and "go test -json" copy a stream, and so cut long lines and keep line ends.
	r.streamed = string(r.key) == `"Output":` || string(r.key) == `"log":` && bytes.Contains(around, []byte(`"stream":`)) && len(r.writerKeys) == 0
	return r
}

func isClockName(name string) bool {
	return name == "ts" || name == "t" || name == "@t" || strings.Contains(name, "time") || strings.Contains(name, "date")
}

// fieldValue returns the value at the front of text, without its quotes and still escaped.
func fieldValue(text []byte) []byte {
	if len(text) > 0 && text[0] == '"' {
		return quoted(text[1:])
	}
	if end := bytes.IndexAny(text, " ,}"); end >= 0 {
		return text[:end]
	}
	return text
}

// after returns what follows a key in a line.
func after(line, key []byte) (rest []byte, ok bool) {
	for from := 0; ; from++ {
		i := bytes.Index(line[from:], key)
		if i < 0 {
			return nil, false
		}
		if from += i; from == 0 || key[0] == '"' || line[from-1] == ' ' || line[from-1] == '\t' {
			return line[from+len(key):], true
		}
	}
}

// message returns the line from the start of its message on.
func (r *record) message(line []byte) (rest []byte, ok bool) {
	if len(r.key) > 0 {
		return after(line, r.key)
	}
	skip := r.ordinal
	for at, value := range quotedValues(line) {
		if skip--; skip < 0 {
			// A thread's header starts with a quoted name too, but goes on after it.
			tail := line[min(at+len(value)+len(`""`), len(line)):]
			return line[at:], len(tail) == 0 || strings.IndexByte(",;|\t])}", tail[0]) >= 0
		}
	}
	return nil, false
}

func (r *record) open(line []byte, out *payload) bool {
	value, clock, ok := r.last.cut(line)
	if !ok || len(r.key) == 0 {
		if value, clock, ok = r.readFields(line); !ok {
			return false
		}
	}
	r.text = appendUnescaped(r.text[:0], value)
	text, ended := bytes.CutSuffix(r.text, newline)
	out.text, out.writer, out.clock, out.partial, out.stderr = text, r.writer, clock, r.streamed && !ended, r.last.stderr
	return true
}

// readFields returns the message and the clock of a line, and keeps what else it says.
func (r *record) readFields(line []byte) (value, clock []byte, ok bool) {
	rest, ok := r.message(line)
	if !ok {
		return nil, nil, false
	}
	before := line[:len(line)-len(rest)]
	if len(rest) > 0 && rest[0] == '"' {
		value = quoted(rest[1:])
		rest = rest[1+len(value):]
	} else {
		value, rest, _ = bytes.Cut(rest, []byte(" "))
	}
	if bytes.Contains(rest, []byte(`\n`)) || bytes.Contains(before, []byte(`\n`)) {
		return nil, nil, false // Another field has lines of its own, which an inner scanner must look into.
	}
	field := func(key []byte) []byte {
		value, ok := after(before, key)
		if !ok {
			value, _ = after(rest, key)
		}
		return fieldValue(value)
	}
	r.writer = r.writer[:0]
	for _, key := range r.writerKeys {
		r.writer = append(append(r.writer, ' '), field(key)...)
	}
	r.writer = r.writer[:copy(r.writer, bytes.TrimSpace(r.writer))]
	if r.clockKey != nil {
		clock = field(r.clockKey)
	}
	r.last.keep(before, rest, clock, r.streamed && bytes.Contains(rest, []byte(`"stderr"`)))
	return value, clock, true
}

package threads

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"taskdump/graph"
)

// IsJSON reports whether head, which starts at a "{", starts a dump that [ReadJSON] reads.
func IsJSON(head []byte) bool { return jsonFormatOf(head) != "" }

const (
	fileJSON     = "jvm-json"
	actuatorJSON = "actuator-json"

	// jsonHead is enough of a value to tell its format by.
	jsonHead = 4 << 10
)

func jsonFormatOf(head []byte) string {
	head = head[:min(len(head), jsonHead)]
	switch {
	case hasTokens(head, "{", `"threadDump"`, ":", "{"):
		return fileJSON
	case hasTokens(head, "{", `"threads"`, ":", "[", "{") &&
		(bytes.Contains(head, []byte(`"threadName"`)) || bytes.Contains(head, []byte(`"blockedCount"`))):
		return actuatorJSON
	}
	return ""
}

func hasTokens(b []byte, tokens ...string) bool {
	for _, token := range tokens {
		var ok bool
		if b, ok = cutPrefix(bytes.TrimLeft(b, " \t\r\n"), token); !ok {
			return false
		}
	}
	return true
}

// ReadJSON reads the JSON dumps of jcmd's Thread.dump_to_file and of Spring's actuator from r, and
// passes over anything between and after them. A dump that is cut or damaged gives the threads
// that come before the damage.
func ReadJSON(r io.Reader) ([]*graph.Dump, error) { return SplitJSON(r, io.Discard) }

// SplitJSON is [ReadJSON], but writes to rest what it passes over after a whole dump, and ignores its errors.
func SplitJSON(r io.Reader, rest io.Writer) ([]*graph.Dump, error) {
	in := newJSONSource(r)
	file := &fileReader{dumpBuilder: newDumpBuilder(fileJSON), source: in}
	actuator := &actuatorReader{dumpBuilder: newDumpBuilder(actuatorJSON)}
	var d decoder
	passed := rest
	for format := in.seek(passed); format != ""; format = in.seek(passed) {
		d.reset(in)
		if format == fileJSON {
			file.read(&d)
		} else {
			actuator.read(&d)
		}
		if d.limit() != "" {
			break
		}
		if passed = rest; d.err != nil {
			passed = io.Discard
		}
		in.unread(len(d.json.UnreadBuffer()))
	}
	dumps := slices.Concat(file.close(), actuator.close())
	if errors.Is(in.err, io.EOF) {
		return dumps, nil
	}
	return dumps, in.err
}

// isWhole reports whether the object that d has just read into t was a whole thread.
func (r *dumpBuilder) isWhole(d *decoder, t *thread) bool {
	if d.err == nil && t.ID == 0 {
		r.lose("the next thread has no id")
	}
	return d.err == nil && t.ID != 0
}

// endJSON ends the snapshot that d has read, whole or not.
func (r *dumpBuilder) endJSON(d *decoder) {
	if limit := d.limit(); limit != "" {
		r.loseDetail(limit)
	} else if d.err != nil && (len(r.snapshot.Tasks) > 0 || !d.cut()) {
		r.loseDetail(d.problem())
	}
	r.snapshot.Partial = r.snapshot.Partial || d.err != nil && !r.dump.Ended
	r.end()
}

package text

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/rejoin"
)

// JSON makes a line-based format of a JSON dump, so that it too is found in pastes and behind
// prefixes. A dump must have one of keys first; is tells it by its start, and read parses any number in a row.
func JSON(keys []string, is func(head []byte) bool, read func(io.Reader) ([]*graph.Dump, error)) Format {
	f := jsonFormat{is: is, read: read}
	for _, key := range keys {
		f.keys = append(f.keys, `"`+key+`"`)
	}
	return Format{Keywords: f.keys, Opens: f.opens, New: func() Parser { return &jsonParser{jsonFormat: f} }}
}

type jsonFormat struct {
	keys []string
	is   func(head []byte) bool
	read func(io.Reader) ([]*graph.Dump, error)
}

// opens accepts the line with the first key. An indented document has its brace on the line before,
// where nothing tells it from any other.
func (f jsonFormat) opens(line []byte) bool {
	line = trimIndent(line)
	rest, braced := bytes.CutPrefix(line, []byte("{"))
	rest = trimIndent(rest)
	i := slices.IndexFunc(f.keys, func(key string) bool { return len(rest) > len(key) && string(rest[:len(key)]) == key })
	if i < 0 {
		return false
	}
	value, ok := bytes.CutPrefix(trimIndent(rest[len(f.keys[i]):]), []byte(":"))
	return ok && (braced && f.is(line[:min(len(line), lookaheadBytes)]) || len(bytes.Trim(value, " {[\r")) == 0 && !isBlank(value))
}

// A jsonParser pushes lines to a reader that pulls them, which runs as a coroutine.
type jsonParser struct {
	jsonFormat
	dumps []*graph.Dump

	depth   int // of the open brackets; zero between documents
	pending []byte
	resume  func() (struct{}, bool)
	finish  func()
}

// Take implements [Parser].
func (p *jsonParser) Take(window []byte) int {
	line, _ := Line(window)
	opening := p.depth == 0 || p.restarts(trimIndent(line))
	if opening {
		if !p.opens(line) {
			return 0
		}
		if p.depth = 0; trimIndent(line)[0] != '{' {
			p.depth++
			p.push([]byte("{"))
		}
	}
	taken := 0
	for taken < len(window) {
		line, length := Line(window[taken:])
		text := trimIndent(line)
		if len(text) > 0 && (taken > 0 || !opening) && (!continuesJSON(text) || p.restarts(text)) {
			break
		}
		if p.follow(line); p.depth == 0 {
			window = window[:taken+length]
		}
		taken += length
	}
	p.push(window[:taken])
	return taken
}

// restarts reports whether text opens a new dump. The other keys also occur inside one.
func (p *jsonParser) restarts(text []byte) bool {
	first := p.keys[0]
	return len(text) > len(first) && (text[0] == '{' || string(text[:len(first)]) == first) && p.opens(text)
}

// continuesJSON tells a line of an indented document from a log line between its lines.
func continuesJSON(text []byte) bool {
	switch text[0] {
	case '"', '}', ']', ',':
		return true
	case '{', '[':
		return len(bytes.Trim(text, "{}[], ")) == 0 || rejoin.HasPrefix(text, `{"thread`, `{"tid"`, `{"container"`, `{"class`, `{"methodName"`, `{"module`) ||
			rejoin.HasPrefix(text, `{"`) && text[len(text)-1] == ','
	}
	return string(bytes.TrimRight(text, ", ")) == "null"
}

// follow counts the brackets of a line, up to the one that ends the document.
func (p *jsonParser) follow(line []byte) {
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '"':
			i += len(quoted(line[i+1:])) + 1
		case '{', '[':
			p.depth++
		case '}', ']':
			if p.depth--; p.depth == 0 {
				return
			}
		}
	}
}

func (p *jsonParser) push(text []byte) {
	if p.resume == nil {
		p.resume, p.finish = iter.Pull(func(yield func(struct{}) bool) {
			p.dumps, _ = p.read(&pushedReader{p, yield}) // Its error is for I/O, of which there is none here.
		})
	}
	p.pending = text
	p.resume()
	p.pending = nil
}

// Close implements [Parser].
func (p *jsonParser) Close() []*graph.Dump {
	if p.finish != nil {
		p.finish()
	}
	return p.dumps
}

type pushedReader struct {
	parser *jsonParser
	wait   func(struct{}) bool
}

func (r *pushedReader) Read(to []byte) (int, error) {
	for len(r.parser.pending) == 0 {
		if r.wait == nil || !r.wait(struct{}{}) {
			r.wait = nil
			return 0, io.EOF
		}
	}
	n := copy(to, r.parser.pending)
	r.parser.pending = r.parser.pending[n:]
	return n, nil
}

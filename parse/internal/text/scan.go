package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/stream"
)

// The limits on text.
const (
	MaxLine     = 256 << 20 // bytes; a whole dump can be one field of one log line
	MaxReversed = 4 << 20   // bytes of a log that runs newest line first, which must be held to be turned round
)

var (
	errLongLine = fmt.Errorf("past a limit: it has a line longer than %d MiB", MaxLine>>20)
	errBroken   = errors.New("long lines were broken in two, as by a terminal or a mail program, so frames or tasks may be wrong or missing; save the dump straight to a file")
	errSplit    = errors.New("a word in the prefix changes too late in the log to be checked, and was taken for the name of another process, which may have cut a dump in two; cut that column off")
	errReversed = fmt.Errorf("its lines run newest first, and it is larger than %d MiB; turn it round with tac", MaxReversed>>20)
)

// Found is a dump, and who wrote it.
type Found struct {
	*graph.Dump
	Writer string // the pod or program, if a log holds the dumps of several
}

// Read returns the dumps of the given formats that r holds. With an error it still returns what
// came before it.
func Read(r io.Reader, formats ...Format) ([]*graph.Dump, error) {
	content := stream.Open(context.Background(), r)
	defer content.Close()
	found, err := Scan(content, formats)
	var dumps []*graph.Dump
	for _, f := range found {
		dumps = append(dumps, f.Dump)
	}
	if content.Err() != nil {
		err = content.Err()
	}
	return dumps, err
}

// Scan is [Read] for a stream whose own failure the caller looks after.
func Scan(content *stream.Reader, formats []Format) ([]Found, error) {
	p := newPass(formats, guesses{fold: earlyFold(content.Head(), formats)})
	var kept [][]byte // the start of the input, in case it must be read again
	size := 0
	for block := content.Next(); len(block) > 0 && p.err == nil; block = content.Next() {
		switch size += len(block); {
		case size <= MaxReversed && content.AtEnd():
			kept = append(kept, block)
		case size <= MaxReversed:
			kept = append(kept, bytes.Clone(block))
		case p.reversed:
			p.close()
			return nil, errReversed
		case kept != nil:
			p, kept = p.settleWriters(kept), nil
			p.settled = true
		}
		p.push(block)
		p = p.refold(block, kept)
		content.Prepare(p.preparation())
	}
	if p.close(); kept != nil {
		p = p.refold(nil, kept) // The last lines were read only now.
		p.close()
		p = p.settleWriters(kept)
	}
	found := p.close()
	switch {
	case !p.reversed:
		return found, p.failure(found)
	case size > MaxReversed:
		return nil, errReversed
	}
	whole := bytes.Join(kept, nil)
	if joiner := p.root.joiner; joiner != nil {
		whole = slices.Concat(bytes.Clone(joiner.Join(whole)), joiner.Rest())
	}
	again := p.reread(guesses{oneWriter: p.oneWriter}, reverseLines(whole))
	again.broken = again.broken || p.fold != nil && (p.fold.Guessed() || p.fold.depth > 0)
	if turned := again.close(); len(turned) > 0 && !again.reversed {
		return turned, again.failure(turned)
	}
	return found, p.failure(found)
}

func reverseLines(text []byte) []byte {
	reversed := make([]byte, 0, len(text)+1)
	for _, line := range slices.Backward(slices.Collect(bytes.Lines(text))) {
		reversed = append(append(reversed, bytes.TrimSuffix(line, newline)...), '\n')
	}
	return reversed
}

var newline = []byte{'\n'}

// A lineBuffer holds the pieces of a line until its end arrives. They are joined only then, so a
// line that is refused has cost no more memory than its own length.
type lineBuffer struct {
	pieces [][]byte
	length int
}

// add reports whether the line is still within [MaxLine].
func (b *lineBuffer) add(piece []byte) bool {
	if b.length+len(piece) > MaxLine {
		*b = lineBuffer{}
		return false
	}
	const smallPiece = 4 << 10
	if last := len(b.pieces) - 1; last >= 0 && len(b.pieces[last]) < smallPiece {
		b.pieces[last] = append(b.pieces[last], piece...)
	} else if len(piece) > 0 {
		b.pieces = append(b.pieces, bytes.Clone(piece))
	}
	b.length += len(piece)
	return true
}

func (b *lineBuffer) take() []byte {
	pieces := b.pieces
	if *b = (lineBuffer{}); len(pieces) == 1 {
		return pieces[0]
	}
	return bytes.Join(pieces, nil)
}

// split feeds the whole lines of a block without copying them, and keeps its unfinished last line.
func (b *lineBuffer) split(block []byte, feed func(window []byte)) bool {
	first := bytes.IndexByte(block, '\n') + 1
	if first == 0 {
		return b.add(block)
	}
	if b.length > 0 {
		if !b.add(block[:first]) {
			return false
		}
		feed(b.take())
		block = block[first:]
	}
	whole := bytes.LastIndexByte(block, '\n') + 1
	feed(block[:whole])
	return b.add(block[whole:])
}

// A pass is one reading of one stream, and holds what its scanners share.
type pass struct {
	formats []Format
	clues   *clueSet
	grammar rejoin.Grammar
	guesses

	lines  lineBuffer
	opened opened
	root   *scanner

	routers  []*router
	byWriter map[string]*router

	taken         int  // bytes that parsers have taken
	trials        int  // parsers that were made only to try a prefix
	measured      int  // blocks that were searched for a fold
	declined      bool // a parser has refused a line of this block
	broken        bool // pieces of lines may not have been put together
	guessedWriter bool // a word was taken for a writer's name because of where it stands
	settled       bool // such guesses can no longer be revised
	reversed      bool
	closed        bool
	found         []Found
	err           error
}

func newPass(formats []Format, g guesses) *pass {
	p := &pass{formats: formats, clues: newClueSet(formats), guesses: g, byWriter: map[string]*router{}}
	p.withGrammar().root = p.newScanner(p.newRouter(), 0)
	p.broken = g.fold != nil && g.fold.Guessed()
	return p
}

// push reads the next bytes of the stream.
func (p *pass) push(block []byte) {
	if p.opened = (opened{lines: p.opened.lines[:0]}); !p.lines.split(block, p.root.receive) {
		p.err = errLongLine
	}
}

// failure returns what kept a closed pass from reading all of its dumps.
func (p *pass) failure(found []Found) error {
	var doubt error // of which no parser knows, and which any snapshot may have suffered from
	switch {
	case p.err != nil || len(found) == 0:
		return p.err
	case p.broken:
		doubt = errBroken
	case p.splitLate():
		doubt = errSplit
	default:
		return nil
	}
	for _, f := range found {
		f.MarkPartial()
	}
	return doubt
}

func (p *pass) newRouter() *router {
	r := &router{pass: p, late: p.settled, readings: make([]*reading, len(p.formats))}
	p.routers = append(p.routers, r)
	return r
}

// routerOf returns the router of a writer whose lines were found among those of outer. The first
// writer takes outer over, since its dump may have begun before its prefix was known.
func (p *pass) routerOf(writer string, outer *router) *router {
	if writer == "" {
		return outer
	}
	r := p.byWriter[writer]
	if r == nil {
		if r = outer; outer.handedOn {
			r = p.newRouter()
		}
		outer.handedOn, r.writer, p.byWriter[writer] = true, writer, r
	}
	return r
}

// close ends the stream and returns its dumps. It may be called again.
func (p *pass) close() []Found {
	if !p.closed {
		p.closed, p.found = true, p.finish()
	}
	return p.found
}

func (p *pass) finish() []Found {
	if p.err == nil {
		p.root.receive(p.lines.take())
	}
	p.root.close()
	var found []Found
	writers := 0
	for _, r := range p.routers {
		dumps := r.close()
		writers += min(len(dumps), 1)
		for _, dump := range dumps {
			found = append(found, Found{dump, r.writer})
		}
	}
	if writers == 1 { // Nothing shows that what its prefix names is a process at all.
		for i := range found {
			found[i].Writer = ""
		}
	}
	return found
}

// A formatSet has a bit for each of a pass's formats.
type formatSet uint64

const allFormats = ^formatSet(0)

func (s formatSet) has(format int) bool { return s>>format&1 != 0 }

// opens returns the first of the suspected formats that line opens, or -1.
func (p *pass) opens(line []byte, suspects formatSet) int {
	for i, format := range p.formats {
		if suspects.has(i) && format.Opens(line) {
			return i
		}
	}
	return -1
}

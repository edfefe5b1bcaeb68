package text

import "taskdump/parse/internal/rejoin"

// A pass is one reading of one stream, and holds what its scanners share.
type pass struct {
	formats  []Format
	keywords *keywordSet
	grammar  rejoin.Grammar
	guesses

	lines  lineBuffer
	opened opened
	root   *scanner

	routers  []*router
	byWriter map[string]*router

	taken         int  // bytes that parsers have taken
	trials        int  // parsers that were made only to try a prefix
	measured      int  // blocks that were searched for a hard wrap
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
	p := &pass{formats: formats, keywords: newKeywordSet(formats), guesses: g, byWriter: map[string]*router{}}
	p.withGrammar().root = p.newScanner(p.newRouter(), 0)
	p.broken = g.hardWrap != nil && g.hardWrap.Guessed()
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
	r := &router{pass: p, late: p.settled, parsers: make([]*runningParser, len(p.formats))}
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

package text

import (
	"bytes"
	"slices"

	"taskdump/parse/internal/rejoin"
)

const (
	earlySample = 32 << 10  // bytes at the start of a text that are measured before it is read
	lateSample  = 512 << 10 // bytes from inside envelopes that are measured at once
	maxMeasured = 4         // blocks that are measured after the start
)

// A hardWrap is the margin at which lines were broken, and the number of envelopes that came round them afterwards.
type hardWrap struct {
	rejoin.Margin
	depth int
}

// HardWrapped reports whether the lines of a dump at the start of a text are broken at a margin.
func HardWrapped(head []byte, formats []Format) bool { return earlyHardWrap(head, formats) != nil }

func (p *pass) withGrammar() *pass {
	p.grammar.Opens = func(line []byte) bool { return p.opens(line, allFormats) >= 0 }
	for _, format := range p.formats {
		for _, syntax := range format.Syntax {
			if !slices.Contains(p.grammar.Syntaxes, syntax) {
				p.grammar.Syntaxes = append(p.grammar.Syntaxes, syntax)
			}
		}
	}
	return p
}

func earlyHardWrap(head []byte, formats []Format) *hardWrap {
	return (&pass{formats: formats}).withGrammar().learnHardWrap(wholeLines(head, earlySample), 0)
}

// wholeLines returns text, or as many of its lines as fit into size.
func wholeLines(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	return text[:bytes.LastIndexByte(text[:size], '\n')+1]
}

func (p *pass) learnHardWrap(sample []byte, depth int) *hardWrap {
	margin := p.grammar.Learn(sample, func(m rejoin.Margin, convinced bool) bool { return p.gainsBy(m, sample, convinced) })
	if margin == nil {
		return nil
	}
	return &hardWrap{*margin, depth}
}

// opened is the lines of the latest block as they came out of their innermost envelope.
type opened struct {
	lines []byte
	depth int
}

func (o *opened) add(lines []byte, depth int) {
	if depth > o.depth {
		o.lines, o.depth = o.lines[:0], depth
	}
	if depth == o.depth {
		o.lines = append(o.lines, wholeLines(lines, lateSample-len(o.lines))...)
	}
}

// lateHardWrap measures a block in which a parser has declined lines, since the first long line of a
// text can come anywhere, and rows that were quoted or logged show only once they are opened.
func (p *pass) lateHardWrap(block []byte) *hardWrap {
	declined := p.declined
	if p.declined = false; !declined || p.measured == maxMeasured {
		return nil
	}
	p.measured++
	_, lines, _ := bytes.Cut(block, newline)
	for _, sample := range []opened{{lines, 0}, p.opened} {
		f := p.learnHardWrap(sample.lines, sample.depth)
		if f != nil && (p.hardWrap == nil || f.depth != p.hardWrap.depth || f.Corrects(p.hardWrap.Margin)) {
			return f
		}
	}
	return nil
}

// rereadIfHardWrapped returns p, or its replacement if the latest block shows a margin. That takes all blocks so far.
func (p *pass) rereadIfHardWrapped(block []byte, kept [][]byte) *pass {
	switch f := p.lateHardWrap(block); {
	case f == nil:
	case kept == nil, p.hardWrap != nil && f.depth != p.hardWrap.depth:
		p.broken = true
	default:
		p.close()
		return p.reread(guesses{hardWrap: f}, kept...)
	}
	return p
}

// gainsBy asks the parsers whether a sample is better joined. If its rows are convincing by
// themselves, it is enough that nothing is lost.
func (p *pass) gainsBy(m rejoin.Margin, sample []byte, convinced bool) bool {
	apart, joined := p.reread(guesses{}, sample).outcome(), p.reread(guesses{hardWrap: &hardWrap{Margin: m}}, sample).outcome()
	if joined.tasks != apart.tasks || joined.snapshots == 0 {
		return joined.tasks > apart.tasks
	}
	if joined.problems != apart.problems {
		return joined.problems < apart.problems || m.Guessed()
	}
	return convinced || joined.details > apart.details
}

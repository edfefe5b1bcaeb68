package text

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// maxTrials bounds the work that a log full of lines like "panic: ..." can cause.
const maxTrials = 2000

// An opening is a place inside a line from which on it opens a format.
type opening struct{ offset, format int }

// openings returns where a dump could start in a line, from left to right.
func (p *pass) openings(line []byte, suspects formatSet) []opening {
	var found []opening
	if format := p.opens(line, suspects); format >= 0 {
		found = append(found, opening{0, format})
	}
	for offset := len(line) - len(trimIndent(line)) + 1; offset < min(len(line), MaxPrefix); offset++ {
		if !canEndPrefix(line, offset) {
			continue
		}
		if format := p.opens(line[offset:], suspects); format >= 0 {
			found = append(found, opening{offset, format})
		}
	}
	return found
}

func canEndPrefix(line []byte, offset int) bool {
	switch line[offset-1] {
	case ' ', '\t', ':', '|', ']', '>', ')', '-', '=', '"', '\'', '`', ',', ';', '}', '[', '+', '*':
		return !isSpace(line[offset])
	}
	return line[offset-1] >= utf8.RuneSelf && line[offset] < utf8.RuneSelf && !isSpace(line[offset])
}

// learnPrefix returns the prefix with which a parser takes the most of these lines, or nil if it
// does best without one: then only the first line has a prefix, as in a message of many lines.
// The first line may have more before it than the others, so shorter prefixes are tried too.
// The opening is followed if a parser takes any later line at all.
func (s *scanner) learnPrefix(openings []opening, lines [][]byte) (best *prefix, followed bool) {
	first := lines[0]
	if s.trials > maxTrials {
		return s.guessPrefix(first[:openings[0].offset], lines), true
	}
	bestScore, lead := s.try(nil, openings[0], lines), 0
	for _, delimited := range []bool{false, true} {
		for end := openings[len(openings)-1].offset; end > 0; end-- {
			if !canEndPrefix(first, end) || isBlank(first[:end]) {
				continue
			}
			if body := bytes.TrimRight(first[:end], " \t"); delimited && isWord(body[len(body)-1]) {
				continue
			}
			x := newPrefix(s.pass, first[:end], delimited)
			if !x.match(first) || !slices.ContainsFunc(lines[1:], x.match) {
				continue
			}
			at := openings[slices.IndexFunc(openings, func(o opening) bool { return o.offset >= end })]
			// A shorter one must do clearly better, unless it is as well known as grep's.
			if score := s.try(x, at, lines); score > bestScore+lead || score > bestScore && isGrepNumber(first[:end]) {
				best, bestScore, lead = x, score, score/4
				x.format = at.format
			}
		}
	}
	if best != nil {
		best.checkWriters(lines)
	}
	return best, bestScore > 0
}

// guessPrefix believes a prefix that most of the lines have.
func (s *scanner) guessPrefix(example []byte, lines [][]byte) *prefix {
	x := newPrefix(s.pass, example, false)
	matches := 0
	for _, line := range lines {
		if x.match(line) {
			matches++
		}
	}
	if !x.match(lines[0]) || 2*matches <= len(lines) {
		return nil
	}
	return x
}

// try scores how well a new parser reads the lines once x, which may be nil, is taken off them.
// Headers count extra, since a parser may take what is left of a prefix for some other line of its own.
func (s *scanner) try(x *prefix, at opening, lines [][]byte) int {
	const header = 4
	t := s.newTrial(at.format)
	defer t.Close()
	t.takes(lines[0][at.offset:])
	score := 0
	var out payload
	for _, line := range lines[1:] {
		if x != nil && x.open(line, &out) {
			if line = out.text; isBlank(line) && len(x.fields) > 1 {
				score += header // Nothing shows better where a prefix ends than a line that has no more.
			}
		}
		switch {
		case !t.takes(line), isBlank(line):
		case s.formats[at.format].Opens(line):
			score += header
		default:
			score++
		}
	}
	return score
}

// A trial is a parser whose answers are wanted, but not its dumps.
type trial struct {
	Parser
	window []byte
}

func (p *pass) newTrial(format int) *trial {
	p.trials++
	return &trial{Parser: p.formats[format].New()}
}

func (t *trial) takes(line []byte) bool {
	t.window = append(append(t.window[:0], line[:min(len(line), lookaheadBytes)]...), '\n')
	return t.Take(t.window) > 0
}

// checkWriters corrects the guess as to which fields name a writer. A process starts its dump with
// a line that opens one, so a field that changes on a mere frame names something else. One whose
// values each open a dump and then take turns names a writer, wherever it stands.
func (x *prefix) checkWriters(lines [][]byte) {
	type tally struct {
		opened        map[string]bool
		frames, other int // the lines with a value that has opened no dump
		last          string
		turns         int // frames that go on with a value after lines with another
	}
	tallies := make([]tally, len(x.fields))
	t := x.newTrial(x.format)
	defer t.Close()
	var out payload
	var first []byte
	for n, line := range lines {
		if !x.open(line, &out) || !x.match(line) || len(bytes.Trim(out.text, " \t{")) == 0 { // A brace comes before JSON's opening.
			continue
		}
		if n == 0 {
			first = out.text
		}
		opens, taken := bytes.Equal(out.text, first) || !isSpace(out.text[0]) && x.opens(out.text, allFormats) >= 0, t.takes(out.text)
		for i, at := range x.spans {
			value, tally := string(line[at.start:at.end]), &tallies[i]
			switch {
			case tally.opened == nil:
				tally.opened = map[string]bool{value: true}
			case opens:
				tally.opened[value] = true
			case tally.opened[value]:
				if value != tally.last && len(tally.opened) > 1 {
					tally.turns++
				}
			case taken && !isDigit(out.text[0]): // A pid or a date may come before the line that opens.
				tally.frames++
			case !taken:
				tally.other++
			}
			tally.last = value
		}
	}
	for i, tally := range tallies {
		f := &x.fields[i]
		f.writer = f.writer && (f.certain || tally.frames <= tally.other) || f.possible && tally.frames == 0 && tally.turns > 1
	}
	x.recent = [len(x.recent)]template{}
}

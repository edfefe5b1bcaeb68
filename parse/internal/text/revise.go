package text

import "bytes"

// guesses are what a pass assumes of its whole stream. The start of the stream is kept, so that it
// can be read again if one proves wrong.
type guesses struct {
	margin    *margin // nil if lines are whole
	oneWriter bool    // a word in a prefix names no process, unless it has a well-known form
}

// reread returns a pass that has read blocks under other guesses, and can go on from there.
func (p *pass) reread(g guesses, blocks ...[]byte) *pass {
	again := newPass(p.formats)
	again.assume(g)
	for _, block := range blocks {
		again.push(block)
	}
	return again
}

func (p *pass) assume(g guesses) {
	if p.guesses = g; g.margin != nil {
		p.fold = &fold{pass: p, margin: *g.margin}
		p.broken = g.margin.mailed // Where its breaks lie is only a good guess.
	}
}

// lateFold measures a block in which a parser has declined lines, since the first long line of a
// text can come anywhere.
func (p *pass) lateFold(block []byte) *margin {
	const maxMeasured = 4
	declined := p.declined
	if p.declined = false; !declined || p.measured == maxMeasured {
		return nil
	}
	p.measured++
	_, lines, _ := bytes.Cut(block, newline)
	m := p.learnFold(lines)
	// Rows that have lost a last space make the margin look narrower than it is.
	if m != nil && p.fold != nil && (m.width <= p.fold.width || p.fold.mailed) {
		return nil
	}
	return m
}

// gainsBy asks the parsers whether a sample is better joined. If its rows are convincing by
// themselves, it is enough that nothing is lost.
func (p *pass) gainsBy(m *margin, sample []byte, convinced bool) bool {
	apart, joined := p.reread(guesses{}, sample).yield(), p.reread(guesses{margin: m}, sample).yield()
	if joined.tasks != apart.tasks || joined.snapshots == 0 {
		return joined.tasks > apart.tasks
	}
	if joined.problems != apart.problems {
		return joined.problems < apart.problems || m.mailed
	}
	return convinced || joined.details > apart.details
}

// settleWriters returns p, or its replacement if the words that it took for the names of processes
// only cut dumps into pieces. Put together, the dumps of real processes stay as many or are damaged.
func (p *pass) settleWriters(blocks [][]byte) *pass {
	if !p.guessedWriter || len(p.routers) == 1 {
		return p
	}
	merged := guesses{margin: p.margin, oneWriter: true}
	apart, together := p.reread(p.guesses, blocks...).yield(), p.reread(merged, blocks...).yield()
	mended := together.problems < apart.problems || apart.writers == 1 && together.details > apart.details
	better := together.snapshots < apart.snapshots || together.snapshots == apart.snapshots && mended
	if !better || together.problems > min(apart.problems, 1) || together.tasks < apart.tasks {
		return p
	}
	p.close()
	return p.reread(merged, blocks...)
}

// A yield is how much a pass has found.
type yield struct {
	writers, snapshots, tasks, problems int
	details                             int // frames and held locks
}

func (p *pass) yield() yield {
	var y yield
	writers := map[string]bool{}
	for _, found := range p.close() {
		writers[found.Writer] = true
		y.problems += len(found.Problems)
		y.snapshots += max(len(found.Snapshots), 1)
		for _, recording := range found.Recordings {
			for _, wait := range recording.Waits {
				y.details += len(found.Symbols.Stack(wait.Stack))
			}
		}
		for _, snapshot := range found.Snapshots {
			y.tasks += snapshot.Total()
			y.details += len(snapshot.Holdings)
			for _, group := range snapshot.Groups {
				y.details += group.Count * len(found.Symbols.Stack(group.Stack))
			}
		}
	}
	y.writers = len(writers)
	return y
}

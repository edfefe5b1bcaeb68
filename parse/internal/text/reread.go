package text

import "slices"

// guesses are what a pass assumes of its whole stream. The start of the stream is kept, so that it
// can be read again if one proves wrong.
type guesses struct {
	hardWrap  *hardWrap // nil if lines are whole
	oneWriter bool      // a word in a prefix names no process, unless it has a well-known form
}

// reread returns a pass that has read blocks under other guesses, and can go on from there.
func (p *pass) reread(g guesses, blocks ...[]byte) *pass {
	again := newPass(p.formats, g)
	for _, block := range blocks {
		again.push(block)
	}
	return again
}

// settleWriters returns p, or its replacement if the words that it took for the names of processes
// only cut dumps into pieces. Put together, the dumps of real processes stay as many or are damaged.
func (p *pass) settleWriters(blocks [][]byte) *pass {
	if !p.guessedWriter || len(p.routers) == 1 {
		return p
	}
	merged := guesses{hardWrap: p.hardWrap, oneWriter: true}
	apart, together := p.reread(p.guesses, blocks...).outcome(), p.reread(merged, blocks...).outcome()
	mended := together.problems < apart.problems || apart.writers == 1 && together.details > apart.details
	better := together.snapshots < apart.snapshots || together.snapshots == apart.snapshots && mended
	if !better || together.problems > min(apart.problems, 1) || together.tasks < apart.tasks {
		return p
	}
	p.close()
	return p.reread(merged, blocks...)
}

// splitLate reports whether a guessed writer that came after [pass.settleWriters] lacks part of its first dump.
func (p *pass) splitLate() bool {
	return p.guessedWriter && slices.ContainsFunc(p.found, func(f Found) bool {
		r := p.byWriter[f.Writer]
		return r != nil && r.late && len(f.Snapshots) > 0 && f.Snapshots[0].Partial
	})
}

// An outcome is how much a pass has found.
type outcome struct {
	writers, snapshots, tasks, problems int
	details                             int // frames and held locks
}

func (p *pass) outcome() outcome {
	var y outcome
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

package text

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"taskdump/graph"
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
	p := newPass(formats, guesses{hardWrap: earlyHardWrap(content.Head(), formats)})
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
		p = p.rereadIfHardWrapped(block, kept)
		content.Prepare(p.preparation())
	}
	if p.close(); kept != nil {
		p = p.rereadIfHardWrapped(nil, kept) // The last lines were read only now.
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
	again.broken = again.broken || p.hardWrap != nil && (p.hardWrap.Guessed() || p.hardWrap.depth > 0)
	if turned := again.close(); len(turned) > 0 && !again.reversed {
		return turned, again.failure(turned)
	}
	return found, p.failure(found)
}

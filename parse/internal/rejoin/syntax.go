// Package rejoin puts lines together again that a terminal or a mail program broke into rows. It
// learns the margin from the text. What the lines of a dump look like, it learns from each format's [Syntax].
package rejoin

import (
	"bytes"
	"slices"
)

// A Syntax is what one format knows of its lines. The format of a text is not known until it is
// joined, so every syntax is asked about every row, and must be silent on those of others. Any
// field may be left out.
type Syntax struct {
	Starts  []string               // words that begin a line, and follow no break
	Tagged  func(line []byte) bool // the same, for beginnings that are no fixed words
	Headers []string               // beginnings of lines whose last part can look like a whole header

	// These are asked about a row that reaches the margin, and are given trimmed text. Any GoesOn
	// overrules every Ends.
	GoesOn, Ends func(Rows) bool

	// Cut reports that the line cannot end where it does, which is what convinces of a margin.
	Cut func(Rows) bool

	// Gapped judges lines that have runs of white space in them, which would pass for padding or indentation.
	Gapped func(Rows) LineBreak

	// LacksSpace recognizes the spaces at which the format's lines are most often broken.
	LacksSpace func(row, next []byte) bool

	// Piece recognizes a trimmed part of a line, which neither a dump nor a log has as a whole one.
	Piece func(row []byte) bool
}

// Rows are the two sides of a line end that may be a break.
type Rows struct {
	Line []byte // all of the line so far
	Next []byte // the row after it, never empty

	Full     bool // the line's last row stops within two columns of the margin
	Prefixed bool // lines start with a log's prefix
	Mailed   bool // breaks have dropped a space
}

// A Grammar is the syntax of all formats that a text may hold.
type Grammar struct {
	Syntaxes []*Syntax
	Opens    func(line []byte) bool // the line is a dump's banner or a task's header
}

// IsPiece reports whether row is plainly part of a broken line.
func (g *Grammar) IsPiece(row []byte) bool {
	row = bytes.TrimSpace(row)
	return len(row) > 0 && g.any(func(s *Syntax) bool { return s.Piece != nil && s.Piece(row) })
}

func (g *Grammar) any(holds func(*Syntax) bool) bool { return slices.ContainsFunc(g.Syntaxes, holds) }

func (g *Grammar) isTagged(line []byte) bool {
	return g.any(func(s *Syntax) bool { return s.Tagged != nil && s.Tagged(line) })
}

func (g *Grammar) starts(line []byte) bool {
	return g.any(func(s *Syntax) bool { return HasPrefix(line, s.Starts...) }) || g.isTagged(line)
}

// isOwnWord reports whether word is how the lines of a dump begin, and so is no log's prefix.
func (g *Grammar) isOwnWord(word []byte) bool {
	is := func(start string) bool { return string(trimEnd([]byte(start))) == string(word) }
	return g.any(func(s *Syntax) bool { return slices.ContainsFunc(s.Starts, is) || slices.ContainsFunc(s.Headers, is) })
}

func (g *Grammar) lacksSpace(row, next []byte) bool {
	return len(next) > 0 && !isSpace(next[0]) && g.any(func(s *Syntax) bool { return s.LacksSpace != nil && s.LacksSpace(row, next) })
}

// HasPrefix reports whether text starts with any of the prefixes.
func HasPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix {
			return true
		}
	}
	return false
}

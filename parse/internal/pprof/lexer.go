package pprof

import (
	"bytes"
	"slices"

	"taskdump/graph"
	"taskdump/parse/internal/text"
)

// A lexer reads a goroutine's header and as many frames after it as stand just as the runtime prints
// them, which is nearly always all. It knows nothing of the dump around them, so it can run on any core.
type lexer struct {
	frames frameCache

	// Checking a guess costs a third as much as looking a frame up.
	guesses   [][guessLength]*printedFrame // the frames that first came after some functions
	guessesAt map[uint64]int               // by the hashes of those functions
}

const (
	guessLength  = 16
	guessContext = 3 // the functions that a guess goes by
	maxGuesses   = 1 << 13
)

func newLexer() text.Lexer[entry] {
	l := &lexer{frames: frameCache{}, guessesAt: map[uint64]int{}}
	return l.lex
}

func (l *lexer) lex(window []byte, e *entry) int {
	line, at := text.Line(window)
	h, ok := parseHeader(bytes.TrimSpace(line), e.labels[:0])
	if !ok {
		return 0
	}
	e.reset(h)
	var guess []*printedFrame
	for recent := uint64(h.status.Wait); len(e.calls) < maxFrames; {
		if len(guess) == 0 {
			guess = l.guessAfter(recent)
		}
		s := guess[0]
		length := s.match(window[at:])
		if length > 0 {
			guess = guess[1:]
		} else {
			s, length = l.frame(window[at:])
			guess = afterMiss(guess, s)
		}
		if s == nil {
			if line, length = text.Line(window[at:]); !isElision(line) {
				break
			}
			at += length
			continue
		}
		arguments := at + len(s.call)
		if at += length; s.creates {
			parent, _, _ := numberAfter(window[arguments:], inGoroutine, 10)
			e.creator, e.parent = s, graph.TaskID(parent)
			break
		}
		e.push(call{s, arguments})
		recent = recent<<(64/guessContext+1) ^ s.callHash
	}
	if hasPrefix(window[at:], "\n") {
		at++
	}
	return at
}

// afterMiss returns what is left of a guess whose first frame was wrong or unknown, now that found has come instead.
func afterMiss(guess []*printedFrame, found *printedFrame) []*printedFrame {
	switch {
	case guess[0] == nil:
		guess[0] = found
	case found == nil || found.callHash != guess[0].callHash: // Another line of the same function mostly has the same callers.
		return nil
	}
	return guess[1:]
}

// guessAfter returns the frames that are likely to come next. Those that are nil are yet to be learnt.
func (l *lexer) guessAfter(recent uint64) []*printedFrame {
	at, known := l.guessesAt[recent]
	if !known {
		if len(l.guesses) == maxGuesses {
			l.guesses = l.guesses[:0]
			clear(l.guessesAt)
		} else if len(l.guesses) == cap(l.guesses) {
			l.guesses = slices.Grow(l.guesses, len(l.guesses)) // Doubling leaves less garbage.
		}
		at, l.guesses = len(l.guesses), append(l.guesses, [guessLength]*printedFrame{})
		l.guessesAt[recent] = at
	}
	return l.guesses[at][:]
}

// frame returns the frame whose two lines are at the front of window and their length, or nil. It looks
// no closer at the arguments than [printedFrame.match] does, so that a guess never changes what is read.
func (l *lexer) frame(window []byte) (*printedFrame, int) {
	first := bytes.IndexByte(window, '\n') + 1
	second := bytes.IndexByte(window[first:], '\n') + 1
	if second == 0 {
		return nil, 0
	}
	line := window[:first-1]
	function, creates := cutPrefix(line[indentOf(line):], createdBy)
	length := len(line) - len(function)
	if creates {
		function, _, _ = bytes.Cut(bytes.TrimSuffix(function, []byte("\r")), []byte(" "))
		length += len(function)
	} else if open := argumentsOpen(function); open >= 0 {
		function, length = function[:open], length+open+1
	} else {
		return nil, 0
	}
	if !endsCall(creates, line[length:]) {
		return nil, 0
	}
	location := window[first : first+second-1]
	for hasSuffix(location, "\r") {
		location = location[:len(location)-1]
	}
	call, location := line[:length], cutRegisters(location)
	s := l.frames[hashFrame(call, location)]
	if s == nil && isFunction(function) {
		s = l.frames.find(call, location)
	}
	return s, first + second
}

func indentOf(line []byte) (length int) {
	for length < len(line) && isIndented(line[length:]) {
		length++
	}
	return length
}

// argumentsOpen finds the first parenthesis that is not a receiver's, as that in `pkg.(*T).Method` is.
func argumentsOpen(call []byte) int {
	for from := 0; ; from++ {
		next := bytes.IndexByte(call[from:], '(')
		if next < 0 {
			return -1
		}
		if from += next; from == 0 || call[from-1] != '.' {
			return from
		}
	}
}

package pprof

import (
	"bytes"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A site is a frame of a traceback as it is printed, less its arguments.
type site struct {
	call     string // the first line up to the arguments or the creator's id, with its indentation
	location string // the second line up to the registers, with its indentation
	serial   uint64
	creates  bool // it is a `created by` frame

	symbols *graph.Symbols // the table that frame is an id in
	frame   graph.FrameID
	alone   graph.StackID // the stack of just this frame, for a creator

	function, file string
	line           int
	hasOffset      bool
	hasReceiver    bool // it is a pointer method whose receiver could hold a lock
}

// intern returns the site's frame in symbols.
func (s *site) intern(symbols *graph.Symbols) graph.FrameID {
	if s.symbols != symbols {
		s.moveTo(symbols)
	}
	return s.frame
}

func (s *site) moveTo(symbols *graph.Symbols) {
	s.symbols, s.frame = symbols, golang.InternFrame(symbols, s.function, s.file, s.line)
	if s.creates {
		s.alone = symbols.InternStack([]graph.FrameID{s.frame})
	}
}

// match returns the length of the two lines at the front of window if they are this site's, or zero.
func (s *site) match(window []byte) int {
	if !hasPrefix(window, s.call) {
		return 0
	}
	rest := window[len(s.call):]
	end := bytes.IndexByte(rest, '\n')
	if end < 0 || !s.endsCall(rest[:end]) {
		return 0
	}
	if rest = rest[end+1:]; len(rest) <= len(s.location) || !hasPrefix(rest, s.location) {
		return 0
	}
	rest, end = rest[len(s.location):], 0
	if rest[0] != '\n' {
		if end = bytes.IndexByte(rest, '\n'); end < 0 || !hasPrefix(rest, " fp=") && !hasPrefix(rest, "\r\n") {
			return 0
		}
	}
	return len(window) - len(rest) + end + 1
}

// endsCall reports whether rest can complete the site's first line.
func (s *site) endsCall(rest []byte) bool {
	if s.creates {
		return len(rest) == 0 || rest[0] == '\r' || hasPrefix(rest, inGoroutine)
	}
	return hasSuffix(rest, ")") || hasSuffix(rest, ")\r")
}

const (
	maxSites   = 1 << 16
	minGuesses = 1 << 8
	maxGuesses = 1 << 16
)

// A siteCache saves parsing a frame twice. Most frames are not even looked up: stacks repeat, so
// the frames read so far nearly always tell which one comes next.
type siteCache struct {
	byText  map[string]*site
	guesses []guess // by path; their number is a power of two
	misses  int
	serial  uint64
}

// A guess is the last sites that followed one path, the latest first.
type guess [2]*site

// A path is a hash of a goroutine's state and of its frames so far.
type path uint64

func (p path) then(step uint64) path { return (p>>32 ^ p + path(step)) * 0x9e3779b97f4a7c15 }

func newSiteCache() siteCache {
	return siteCache{byText: map[string]*site{}, guesses: make([]guess, minGuesses)}
}

func (c *siteCache) after(p path) *guess { return &c.guesses[int(p>>48)&(len(c.guesses)-1)] }

// learn notes that s came after p although it was not foreseen.
func (c *siteCache) learn(p path, s *site) {
	if c.misses++; c.misses > len(c.guesses)/2 && len(c.guesses) < maxGuesses {
		c.guesses = make([]guess, 4*len(c.guesses))
	}
	if g := c.after(p); g[0] != s {
		g[0], g[1] = s, g[0]
	}
}

// find returns the site whose call is printed[:split] and whose location is the rest, or nil if
// the rest is no location.
func (c *siteCache) find(printed []byte, split int) *site {
	if s := c.byText[string(printed)]; s != nil && len(s.call) == split {
		return s
	}
	l, ok := parseLocation(bytes.TrimSpace(printed[split:]))
	if !ok {
		return nil
	}
	if len(c.byText) == maxSites {
		clear(c.byText)
	}
	c.serial++
	key := string(printed)
	s := &site{call: key[:split], location: key[split:], serial: c.serial}
	s.function, s.creates = strings.CutPrefix(strings.TrimSpace(strings.TrimSuffix(s.call, "(")), createdBy)
	s.file, s.line, s.hasOffset = string(l.file), l.line, l.hasOffset || l.native
	s.hasReceiver = isPointerMethod(s.function) && !golang.IsPlumbing(s.function)
	c.byText[key] = s
	return s
}

// isPointerMethod is false for a closure or wrapper inside a method, which has no receiver.
func isPointerMethod(function string) bool {
	_, method, ok := strings.Cut(function, ".(*")
	_, method, _ = strings.Cut(method, ").")
	return ok && method != "" && !strings.ContainsAny(method, ".-·")
}

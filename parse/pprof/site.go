package pprof

import (
	"bytes"
	"hash/maphash"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/golang"
)

// A site is a frame of a traceback as it is printed, less its arguments.
type site struct {
	call     string // the first line up to the arguments or the creator's id, with its indentation
	location string // the second line up to the registers, with its indentation
	serial   uint64
	rival    *site // the next in its bucket
	creates  bool  // it is a `created by` frame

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

// match returns the length of the two lines at the front of window if they are this site's and
// have no registers, or zero.
func (s *site) match(window []byte) int {
	if !hasPrefix(window, s.call) {
		return 0
	}
	rest := window[len(s.call):]
	end := bytes.IndexByte(rest, '\n')
	last := end + 1 + len(s.location)
	if end < 0 || last >= len(rest) || rest[last] != '\n' || !s.endsCall(rest[:end]) || string(rest[end+1:last]) != s.location {
		return 0
	}
	return len(s.call) + last + 1
}

// endsCall reports whether rest can complete the site's first line.
func (s *site) endsCall(rest []byte) bool {
	if s.creates {
		return len(rest) == 0 || rest[0] == '\r' || hasPrefix(rest, inGoroutine)
	}
	return hasSuffix(rest, ")") || hasSuffix(rest, ")\r")
}

const (
	maxSites  = 1 << 16
	maxRivals = 8 // sites in one bucket; generated code can give any number one location
)

// A siteCache saves parsing a frame twice. It finds a site by the line of its location, which
// unlike that of its call is the same in every goroutine.
type siteCache struct {
	seed    maphash.Seed
	buckets []*site // their number is a power of two
	count   int
	serial  uint64
}

func newSiteCache() siteCache {
	return siteCache{seed: maphash.MakeSeed(), buckets: make([]*site, 1<<8)}
}

// recall returns the known site that two lines are, or nil.
func (c *siteCache) recall(call, location []byte) *site {
	for s := *c.bucket(maphash.Bytes(c.seed, location)); s != nil; s = s.rival {
		if s.location == string(location) && hasPrefix(call, s.call) && s.endsCall(call[len(s.call):]) {
			return s
		}
	}
	return nil
}

func (c *siteCache) bucket(hash uint64) **site { return &c.buckets[hash&uint64(len(c.buckets)-1)] }

// find returns the site whose call is printed[:split] and whose location is the rest, or nil if
// the rest is no location.
func (c *siteCache) find(printed []byte, split int) *site {
	for s := *c.bucket(maphash.Bytes(c.seed, printed[split:])); s != nil; s = s.rival {
		if s.location == string(printed[split:]) && s.call == string(printed[:split]) {
			return s
		}
	}
	l, ok := parseLocation(bytes.TrimSpace(printed[split:]))
	if !ok {
		return nil
	}
	c.serial++
	key := string(printed)
	s := &site{call: key[:split], location: key[split:], serial: c.serial}
	s.function, s.creates = strings.CutPrefix(strings.TrimSpace(strings.TrimSuffix(s.call, "(")), createdBy)
	s.file, s.line, s.hasOffset = string(l.file), l.line, l.hasOffset || l.native
	s.hasReceiver = golang.HasReceiver(s.function)
	c.makeRoom()
	c.add(s)
	return s
}

func (c *siteCache) add(s *site) {
	bucket := c.bucket(maphash.String(c.seed, s.location))
	s.rival, *bucket = *bucket, s
	for range maxRivals {
		if s = s.rival; s == nil {
			return
		}
	}
	s.rival = nil
}

// makeRoom keeps the buckets half empty, and starts afresh when there are too many sites.
func (c *siteCache) makeRoom() {
	if c.count++; c.count > maxSites {
		c.count = 1
		clear(c.buckets)
	} else if old := c.buckets; 2*c.count > len(old) {
		c.buckets = make([]*site, 4*len(old))
		for _, s := range old {
			for s != nil {
				rival := s.rival
				c.add(s)
				s = rival
			}
		}
	}
}

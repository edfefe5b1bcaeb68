package catalog

import (
	"slices"
	"strings"
)

// A pattern is a run of globs for consecutive frames, innermost first.
type pattern struct {
	globs   []glob
	entry   *Entry
	related bool // it comes from the entry's Related, not its Frames
	rank    int  // its place in the catalog
}

// A glob is the literal parts between its stars.
type glob []string

func newGlob(text string) glob {
	// The star of a Go pointer receiver is part of the name.
	parts := strings.Split(strings.ReplaceAll(text, "(*", "(\x00"), "*")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "\x00", "*")
	}
	return parts
}

func steps(text string) []string {
	parts := strings.Split(" "+text+" ", " < ")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}

func newPattern(text string, entry *Entry, related bool) *pattern {
	p := &pattern{entry: entry, related: related}
	for _, step := range steps(text) {
		p.globs = append(p.globs, newGlob(step))
	}
	return p
}

// matchesAt reports whether the pattern matches the first of some number of frames.
func (p *pattern) matchesAt(frames int, function func(int) string) bool {
	if len(p.globs) > frames {
		return false
	}
	for i, g := range p.globs {
		if !g.matches(function(i)) {
			return false
		}
	}
	return true
}

func (g glob) matches(function string) bool {
	rest, ok := strings.CutPrefix(function, g[0])
	if !ok || len(g) == 1 {
		return ok && rest == ""
	}
	for _, part := range g[1 : len(g)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, g[len(g)-1])
}

// An index finds the patterns whose first glob matches a function, without trying them all. Its
// key is the glob's literal start, up to the last dot or slash.
type index struct {
	byQualifier map[string][]*pattern
}

func newIndex(entries []*Entry) *index {
	x := &index{byQualifier: map[string][]*pattern{}}
	rank := 0
	for _, entry := range entries {
		for i, text := range slices.Concat(entry.Frames, entry.Related) {
			p := newPattern(text, entry, i >= len(entry.Frames))
			p.rank = rank
			rank++
			start := p.globs[0][0]
			qualifier := start[:strings.LastIndexAny(start, "./")+1]
			x.byQualifier[qualifier] = append(x.byQualifier[qualifier], p)
		}
	}
	return x
}

// lookup returns the matching patterns, the most specific first.
func (x *index) lookup(function string) []*pattern {
	var found []*pattern
	for end := range len(function) + 1 {
		if end > 0 && function[end-1] != '.' && function[end-1] != '/' {
			continue
		}
		for _, p := range x.byQualifier[function[:end]] {
			if p.globs[0].matches(function) {
				found = append(found, p)
			}
		}
	}
	slices.SortFunc(found, func(a, b *pattern) int {
		if longer := len(b.globs[0][0]) - len(a.globs[0][0]); longer != 0 {
			return longer
		}
		return a.rank - b.rank
	})
	return found
}

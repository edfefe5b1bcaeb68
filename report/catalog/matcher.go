package catalog

import (
	"slices"
	"strings"

	"taskdump/graph"
)

// A Matcher applies a catalog to the frames of one process. It looks at each distinct function
// once. It is not safe for concurrent use.
type Matcher struct {
	symbols   *graph.Symbols
	family    graph.Family
	indexes   []*index
	functions []*functionFacts // by the StringID of the name
}

type functionFacts struct {
	name     string
	origin   Role
	known    bool // an entry gives the origin
	patterns []*pattern
}

// A Hit is an entry that matches a stack.
type Hit struct {
	*Entry
	Depth   int  // where in the stack; 0 is the innermost frame
	Related bool // the frame is one of the entry's Related, so the role is not this task's own
}

// Matcher returns a matcher for the frames of process.
func (c *Catalog) Matcher(process *graph.Process) *Matcher {
	m := &Matcher{
		symbols:   process.Symbols,
		family:    process.Runtime.Family,
		functions: make([]*functionFacts, process.Symbols.Strings()),
	}
	if c != nil && c.index != nil {
		m.indexes = append(m.indexes, c.index)
	}
	known := builtin
	if c != nil && c.runtimesOnly {
		known = runtimes
	}
	if load, ok := known[m.family]; ok {
		m.indexes = append(m.indexes, load())
	}
	return m
}

// Origin says whose code a frame is: [Plumbing], [Runtime], [Library] or [Application].
func (m *Matcher) Origin(frame graph.FrameID) Role { return m.facts(frame).origin }

// Knows reports whether an entry gives a frame's origin, as opposed to its file or the default.
func (m *Matcher) Knows(frame graph.FrameID) bool { return m.facts(frame).known }

// HasRole reports whether some entry may say more of a frame than whose code it is.
func (m *Matcher) HasRole(frame graph.FrameID) bool { return len(m.facts(frame).patterns) > 0 }

// Match returns the entries that apply to a stack, innermost first. own is the depth of the
// innermost application frame, or the stack's length if it has none.
func (m *Matcher) Match(stack []graph.FrameID, own int) []Hit {
	var hits []Hit
	top := true
	for depth, frame := range stack {
		facts := m.facts(frame)
		for _, p := range facts.patterns {
			anywhere := p.related || slices.Contains(taskRoles, p.entry.Role)
			if !anywhere && (depth > own || p.entry.Top && !top) {
				continue
			}
			seen := slices.ContainsFunc(hits, func(h Hit) bool { return h.Entry == p.entry && h.Related == p.related })
			if !seen && p.matchesAt(len(stack)-depth, func(i int) string { return m.facts(stack[depth+i]).name }) {
				hits = append(hits, Hit{p.entry, depth, p.related})
			}
		}
		top = top && (facts.origin == Plumbing || facts.origin == Runtime)
	}
	return hits
}

// facts returns what is known of a frame's function. All of its frames are taken to lie in one file.
func (m *Matcher) facts(frame graph.FrameID) *functionFacts {
	function := m.symbols.FunctionID(frame)
	if m.functions[function] == nil {
		m.functions[function] = m.lookUp(frame)
	}
	return m.functions[function]
}

func (m *Matcher) lookUp(frame graph.FrameID) *functionFacts {
	facts := &functionFacts{name: m.name(m.symbols.Function(frame))}
	var patterns []*pattern
	for _, x := range m.indexes {
		patterns = append(patterns, x.lookup(facts.name)...)
	}
	for _, p := range patterns {
		if !slices.Contains(originRoles, p.entry.Role) {
			facts.patterns = append(facts.patterns, p)
		} else if facts.origin == "" && !p.related {
			facts.origin, facts.known = p.entry.Role, true
		}
	}
	if facts.origin == "" {
		facts.origin = Application
		if m.family == graph.Go && isDependency(m.symbols.Frame(frame)) {
			facts.origin = Library
		}
	}
	return facts
}

// name returns a function's name as its authors wrote it: without the vendor folder that old Go builds
// put before it, or the package under which a Java build has relocated a known library.
func (m *Matcher) name(function string) string {
	if m.family == graph.Go {
		if _, vendored, ok := strings.Cut(function, "vendor/"); ok {
			return vendored
		}
		return function
	}
	for _, domain := range [...]string{".org.", ".io.", ".com.", ".jakarta."} {
		if at := strings.Index(function, domain); at >= 0 && m.isLibrary(function[at+1:]) {
			return function[at+1:]
		}
	}
	return function
}

func (m *Matcher) isLibrary(function string) bool {
	return slices.ContainsFunc(m.indexes, func(x *index) bool {
		return slices.ContainsFunc(x.lookup(function), func(p *pattern) bool { return slices.Contains(originRoles, p.entry.Role) })
	})
}

// isDependency reports whether a Go frame's file lies in a versioned module or a vendor folder.
func isDependency(frame graph.Frame) bool {
	return !strings.HasPrefix(frame.Function, "main.") &&
		(strings.Contains(frame.File, "@v") || strings.Contains("/"+frame.File, "/vendor/"))
}

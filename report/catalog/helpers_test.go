package catalog

import (
	"fmt"
	"slices"
	"testing"

	"taskdump/graph"
)

// A matched stack is what a catalog says of some functions, innermost first.
type matched struct {
	origins []Role
	hits    []Hit
}

func match(c *Catalog, family graph.Family, functions ...string) matched {
	frames := make([]graph.Frame, len(functions))
	for i, function := range functions {
		frames[i].Function = function
	}
	return matchFrames(c, family, frames...)
}

func matchFrames(c *Catalog, family graph.Family, frames ...graph.Frame) matched {
	process := graph.NewProcess(family)
	symbols := process.Symbols
	var stack []graph.FrameID
	for _, frame := range frames {
		stack = append(stack, symbols.InternFrame(symbols.InternString(frame.Function), symbols.InternString(frame.File), 0))
	}
	matcher := c.Matcher(process)
	var origins []Role
	for _, frame := range stack {
		origins = append(origins, matcher.Origin(frame))
	}
	own := slices.Index(origins, Application)
	if own < 0 {
		own = len(stack)
	}
	return matched{origins, matcher.Match(stack, own)}
}

// names returns each hit as "name@depth", with a ~ before a related one.
func (m matched) names() []string {
	var names []string
	for _, hit := range m.hits {
		name := fmt.Sprintf("%s@%d", hit.Name, hit.Depth)
		if hit.Related {
			name = "~" + name
		}
		names = append(names, name)
	}
	return names
}

// gives reports whether the stack itself has the entry's role.
func (m matched) gives(entry *Entry) bool {
	return slices.ContainsFunc(m.hits, func(hit Hit) bool {
		return !hit.Related && hit.Role == entry.Role && slices.Equal(hit.Frames, entry.Frames)
	})
}

func with(t *testing.T, c *Catalog, document string) *Catalog {
	t.Helper()
	c, err := c.With("user.yaml", []byte(document))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

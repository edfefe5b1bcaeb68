package callstack

import (
	"maps"
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/threshold"
)

// moduleCalls is how the JVM modules that the catalog does not know call each other.
type moduleCalls struct {
	nested   map[modulePair]bool // the two are on one stack; true if outer has called inner directly
	ownTasks map[string]bool     // it has threads that run nothing else
	called   map[string]bool     // code other than the JDK's has called it
}

type modulePair struct{ inner, outer string }

func (r *Reader) moduleCalls() moduleCalls {
	calls := moduleCalls{map[modulePair]bool{}, map[string]bool{}, map[string]bool{}}
	var modules []string // of one stack, outermost first
	for id := range graph.StackID(len(r.stacks)) {
		modules = modules[:0]
		underLibrary, caller := false, r.frames[0].Func
		for _, frame := range slices.Backward(r.symbols.Stack(id)) {
			f := r.frames[frame].Func
			if underLibrary = underLibrary || f.Origin == catalog.Library; f.InApp() && !slices.Contains(modules, f.Module) {
				for _, outer := range modules {
					pair := modulePair{f.Module, outer}
					calls.nested[pair] = calls.nested[pair] || caller.Module == outer
				}
				calls.called[f.Module] = calls.called[f.Module] || underLibrary || len(modules) > 0
				modules = append(modules, f.Module)
			}
			caller = f
		}
		if len(modules) == 1 && !underLibrary {
			calls.ownTasks[modules[0]] = true
		}
	}
	return calls
}

// libraries returns the modules that are more likely a library than the application. sizes are their numbers
// of frames. A wrong guess must not move a site outwards: into a framework, or from a plug-in into its host.
func (m moduleCalls) libraries(sizes map[string]int) map[string]bool {
	used := map[string]bool{}
	for p, direct := range m.nested {
		inner, outer := catalog.PublisherOf(p.inner), catalog.PublisherOf(p.outer)
		framework := m.ownTasks[p.outer] && !m.called[p.outer]
		noHost := 2*sizes[p.inner] >= sizes[p.outer] || direct && m.called[p.outer] && sizes[p.outer] <= threshold.Several
		byName := inner > outer && !framework && (inner == catalog.Hosted || noHost)
		// Something calls the application, which calls a library, which also runs threads of its own.
		byThreads := m.ownTasks[p.inner] && !m.ownTasks[p.outer] && m.called[p.outer] && (inner == outer || outer != catalog.Hosted && direct && sizes[p.inner] >= sizes[p.outer])
		used[p.inner] = used[p.inner] || byName || byThreads
	}
	libraries := maps.Clone(used)
	for p := range m.nested {
		if catalog.PublisherOf(p.outer) > catalog.PublisherOf(p.inner) && !used[p.inner] {
			libraries[p.outer] = true
		}
	}
	return libraries
}

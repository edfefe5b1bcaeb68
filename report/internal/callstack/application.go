package callstack

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// findApplication returns who wrote each function. The catalog takes all code that it does not know
// for the application's; the user's word, the main function or the order of calls may know better.
func (r *Reader) findApplication(app []string) func(*Func) catalog.Role {
	var isOwn, isForeign func(*Func) bool
	never := func(*Func) bool { return false }
	switch main := r.findMain(); {
	case len(app) > 0:
		isOwn = func(f *Func) bool {
			return slices.ContainsFunc(app, func(prefix string) bool { return strings.HasPrefix(f.name, prefix) })
		}
		isForeign = func(*Func) bool { return true }
	case r.family == graph.Go:
		module := r.mainModule(main)
		isOwn = func(f *Func) bool { return module != "" && f.Module == module && !f.IsRuntime() }
		// Builds without modules, such as Debian's, mark no dependency by its version.
		isForeign = func(f *Func) bool {
			return strings.Contains(module, ".") && strings.Contains(f.Module, ".") && !r.sharesFolder(main[len(main)-1], f)
		}
	default:
		foreign := r.foreignModules(main)
		isOwn, isForeign = never, func(f *Func) bool { return foreign(f.Module) }
	}
	return func(f *Func) catalog.Role {
		switch {
		case isOwn(f):
			return catalog.Application
		case f.InApp() && isForeign(f):
			return catalog.Library
		}
		return f.Origin
	}
}

// findMain returns the stack of the main task, down to its main function, or nil.
func (r *Reader) findMain() []graph.FrameID {
	for id := range graph.StackID(len(r.stacks)) {
		frames := r.symbols.Stack(id)
		for depth := len(frames) - 1; depth >= 0; depth-- {
			if f := &r.frames[frames[depth]]; f.IsMain && !f.IsClosure() && !f.IsRuntime() {
				return frames[:depth+1]
			} else if !f.IsPlumbing() {
				break
			}
		}
	}
	return nil
}

// mainModule returns a Go program's own module. That is the one that main calls, if main lies in it
// or is a mere wrapper round it.
func (r *Reader) mainModule(main []graph.FrameID) string {
	if len(main) == 0 {
		return ""
	}
	entry := &r.frames[main[len(main)-1]]
	wrapper, called := true, ""
	for i := range r.frames {
		f := &r.frames[i]
		if strings.Contains(f.Module, ".") && !f.IsRuntime() && strings.Contains(entry.File, f.Module) {
			return f.Module
		}
		wrapper = wrapper && (!f.InApp() || f.Func == entry.Func)
	}
	if len(main) > 1 && wrapper && !r.matcher.Knows(main[len(main)-2]) {
		called = r.frames[main[len(main)-2]].Module
	}
	return called
}

// sharesFolder reports whether a function's module is published beside the one that holds main.
func (r *Reader) sharesFolder(main graph.FrameID, f *Func) bool {
	return strings.Contains(r.frames[main].File, f.Module[:strings.LastIndexByte(f.Module, '/')+1])
}

// foreignModules tells a JVM application from the libraries that the catalog does not know. A main
// method says which it is, unless it is a launcher's. Otherwise, of two modules on one stack, the library
// is the one whose name looks more like a published one's.
func (r *Reader) foreignModules(main []graph.FrameID) func(module string) bool {
	// A coroutine dump has no main thread, but often a block of the main function.
	entry := slices.IndexFunc(r.frames, func(f Frame) bool { return f.IsMain && f.InApp() })
	if len(main) > 0 {
		entry = int(main[len(main)-1])
	}
	sizes, launcher := map[string]int{}, ""
	for i := range r.frames {
		sizes[r.frames[i].Module]++
	}
	if entry >= 0 && r.frames[entry].InApp() {
		// A framework with a main method of its own is larger than the company's code that it runs, and does not call that from main.
		launcher = r.frames[entry].Module
		used := r.calledByMain()
		hosts := func(f Frame) bool {
			return f.InApp() && f.Module != launcher && !used[f.Module] && sizes[launcher] > sizes[f.Module] && catalog.PublisherOf(f.Module) < catalog.PublisherOf(launcher)
		}
		if catalog.PublisherOf(launcher) < catalog.Hosted && !slices.ContainsFunc(r.frames, hosts) {
			return func(module string) bool { return module != launcher }
		}
	}
	foreign := r.moduleCalls().libraries(sizes)
	return func(module string) bool {
		return foreign[module] || launcher != "" && module != launcher && catalog.PublisherOf(module) >= catalog.PublisherOf(launcher)
	}
}

// calledByMain returns the modules that a main function, or a block in it, calls directly.
func (r *Reader) calledByMain() map[string]bool {
	modules := map[string]bool{}
	for id := range graph.StackID(len(r.stacks)) {
		frames := r.symbols.Stack(id)
		for depth := 1; depth < len(frames); depth++ {
			if r.frames[frames[depth]].IsMain {
				modules[r.frames[frames[depth-1]].Module] = true
			}
		}
	}
	return modules
}

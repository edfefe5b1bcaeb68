// Package callstack reads frames and stacks through the catalog: whose code each frame is, which
// frame to open, and what a task with that stack waits for. It looks at one stack at a time.
package callstack

import (
	"cmp"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Frame is a call site, with what its name says of its place in the code. A process has one
// Frame for each, so pointers can be compared.
type Frame struct {
	graph.Frame
	*Func
	ID   graph.FrameID
	rank int32 // its place among the frames of the process, by function and line
}

// A Func is what all frames of one function have in common.
type Func struct {
	Enclosing string // the named function that holds it, if it is a closure; else itself
	Owner     string // the type of that function, if it is a method
	Package   string
	Module    string
	Origin    catalog.Role // whose code it is

	IsMain        bool // it calls or starts everything, and so links no two tasks
	IsInitializer bool // it initializes a Java class
	IsWrapper     bool // it is a lock method outside the runtime, and counts as plumbing
	IsHandler     bool // it is named as those that serve one request are

	name           string
	family         graph.Family
	named, helper  bool
	verbs, subject catalog.Topics
}

// InApp reports whether the function is the application's own.
func (f *Func) InApp() bool { return f.Origin == catalog.Application }

// IsPlumbing reports whether the function only parks, polls or buffers.
func (f *Func) IsPlumbing() bool { return f.Origin == catalog.Plumbing }

// IsRuntime reports whether the function comes with the language.
func (f *Func) IsRuntime() bool { return f.Origin == catalog.Plumbing || f.Origin == catalog.Runtime }

// IsGeneric reports whether all sorts of code share the function, as they do a map or a future, so that
// it links no two tasks. Go's standard library has little of that beyond its plumbing.
func (f *Func) IsGeneric() bool { return f.IsPlumbing() || f.IsRuntime() && f.family != graph.Go }

// IsGo reports whether the function is a Go program's.
func (f *Func) IsGo() bool { return f.family == graph.Go }

// IsClosure reports whether the function is a closure, lambda or block inside another.
func (f *Func) IsClosure() bool { return f.name != f.Enclosing }

// OuterClass returns Owner without the classes that are nested in it.
func (f *Func) OuterClass() string {
	outer, _, _ := strings.Cut(f.Owner, "$")
	return outer
}

// Method returns the last part of the function's name.
func (f *Func) Method() string {
	_, method := cutLast(f.name)
	return method
}

// Short returns the function's name for use in a sentence.
func (f *Func) Short() string { return Short(f.family, f.name) }

// Does reports whether the function's own name speaks of one of the topics.
func (f *Func) Does(topics catalog.Topics) bool { return f.readName().verbs.Has(topics) }

// OnlyDoes is [Func.Does] for a name of one word, such as Push.
func (f *Func) OnlyDoes(topics catalog.Topics) bool {
	return catalog.MethodTopics(strings.ToLower(f.Method())).Has(topics)
}

// BelongsTo reports whether the name of its type, or for a plain function of its package, does.
func (f *Func) BelongsTo(topics catalog.Topics) bool { return f.readName().subject.Has(topics) }

// IsHelper reports whether the function's package is named as a collection of helpers is.
func (f *Func) IsHelper() bool { return f.readName().helper }

func (f *Func) readName() *Func {
	if !f.named {
		_, method := cutLast(f.Enclosing)
		_, subject := cutLast(cmp.Or(f.Owner, "."+base(f.Package)))
		subject = subject[strings.LastIndexByte(subject, '$')+1:]
		f.helper = catalog.TypeTopics(strings.TrimPrefix(f.Package, f.Module)).Has(catalog.AboutHelper)
		f.named, f.verbs, f.subject = true, catalog.MethodTopics(method), catalog.TypeTopics(subject)
	}
	return f
}

// Compare orders frames by function and line, so that the order of a dump decides nothing.
func (f *Frame) Compare(other *Frame) int { return int(f.rank - other.rank) }

// Known reports whether f is a frame at all, rather than the site of an empty stack.
func (f *Frame) Known() bool { return f != nil && f.ID != 0 }

// A Reader reads the stacks of one process. It is not safe for concurrent use.
type Reader struct {
	symbols *graph.Symbols
	family  graph.Family
	matcher *catalog.Matcher
	frames  []Frame  // by FrameID
	stacks  []*Stack // by StackID
}

// NewReader reads a process through a catalog. If app has any prefixes, just the functions that
// begin with one are the application's.
func NewReader(process *graph.Process, known *catalog.Catalog, app []string) *Reader {
	r := &Reader{
		symbols: process.Symbols, family: process.Runtime.Family, matcher: known.Matcher(process),
		frames: make([]Frame, process.Symbols.Frames()), stacks: make([]*Stack, process.Symbols.Stacks()),
	}
	functions := map[graph.StringID]*Func{}
	order := make([]*Frame, len(r.frames))
	for i := range r.frames {
		id := graph.FrameID(i)
		function := r.symbols.FunctionID(id)
		if functions[function] == nil {
			functions[function] = r.newFunc(id)
		}
		r.frames[i], order[i] = Frame{Frame: r.symbols.Frame(id), Func: functions[function], ID: id}, &r.frames[i]
	}
	slices.SortFunc(order, func(a, b *Frame) int {
		return cmp.Or(strings.Compare(a.Function, b.Function), a.Line-b.Line, strings.Compare(a.File, b.File))
	})
	for rank, frame := range order {
		frame.rank = int32(rank)
	}
	origin := r.findApplication(app)
	for _, f := range functions {
		if f.Origin = origin(f); !f.IsRuntime() && catalog.NamesLockWrapper(f.name) {
			f.Origin, f.IsWrapper = catalog.Plumbing, true
		}
	}
	return r
}

func (r *Reader) newFunc(id graph.FrameID) *Func {
	name := r.symbols.Function(id)
	if id == 0 {
		return &Func{Origin: catalog.Plumbing}
	}
	enclosing, pkg := Enclosing(r.family, name), packageOf(r.family, name)
	return &Func{
		Enclosing: enclosing, Owner: Owner(r.family, enclosing), Package: pkg, Module: moduleOf(r.family, pkg), Origin: r.matcher.Origin(id),
		IsMain: strings.HasSuffix(enclosing, ".main"), IsInitializer: strings.HasSuffix(name, ".<clinit>"), IsHandler: catalog.NamesHandler(name),
		name: name, family: r.family,
	}
}

// Frame returns what is known of a frame.
func (r *Reader) Frame(id graph.FrameID) *Frame { return &r.frames[id] }

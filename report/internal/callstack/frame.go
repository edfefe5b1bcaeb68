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
	ID graph.FrameID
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

	name                     string
	serial                   int32 // its place among the functions of the process, by name
	family                   graph.Family
	named, helper            bool
	verbs, onlyVerb, subject catalog.Topics
}

// Serial numbers the functions of a process, from zero up to [Reader.Functions].
func (f *Func) Serial() int { return int(f.serial) }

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

// IsInlinedCopy reports whether Kotlin has copied the function from an inline one, whose file and lines it keeps.
func (f *Func) IsInlinedCopy() bool { return strings.Contains(f.name, "$$inlined$") }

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
func (f *Func) OnlyDoes(topics catalog.Topics) bool { return f.readName().onlyVerb.Has(topics) }

// sendsOneItem reports whether the name is such as sendLine, and not such as sendLines or sendLoop.
func (f *Func) sendsOneItem() bool {
	method := f.Method()
	return strings.HasPrefix(strings.ToLower(method), "send") && !strings.HasSuffix(method, "s") && f.readName().verbs == catalog.AboutSend &&
		!catalog.TypeTopics(method).Has(catalog.AboutWorker)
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
		f.onlyVerb = catalog.MethodTopics(strings.ToLower(f.Method()))
		f.named, f.verbs, f.subject = true, catalog.MethodTopics(method), catalog.TypeTopics(subject)
	}
	return f
}

// Compare orders frames by function and line, so that the order of a dump decides nothing.
func (f *Frame) Compare(other *Frame) int {
	if f.Func != other.Func {
		return int(f.serial - other.serial)
	}
	return cmp.Or(f.Line-other.Line, strings.Compare(f.File, other.File))
}

// Known reports whether f is a frame at all, rather than the site of an empty stack.
func (f *Frame) Known() bool { return f != nil && f.ID != 0 }

// A Reader reads the stacks of one process. It is not safe for concurrent use.
type Reader struct {
	symbols *graph.Symbols
	family  graph.Family
	matcher *catalog.Matcher
	frames  []Frame  // by FrameID
	stacks  []*Stack // by StackID

	functions int // how many there are
}

// NewReader reads a process through a catalog. If app has any prefixes, just the functions that
// begin with one are the application's.
func NewReader(process *graph.Process, known *catalog.Catalog, app []string) *Reader {
	r := &Reader{
		symbols: process.Symbols, family: process.Runtime.Family, matcher: known.Matcher(process),
		frames: make([]Frame, process.Symbols.Frames()), stacks: make([]*Stack, process.Symbols.Stacks()),
	}
	byName := make([]*Func, r.symbols.Strings())
	var functions []*Func
	for i := range r.frames {
		id := graph.FrameID(i)
		function := &byName[r.symbols.FunctionID(id)]
		if *function == nil {
			*function = r.newFunc(id)
			functions = append(functions, *function)
		}
		r.frames[i] = Frame{Frame: r.symbols.Frame(id), Func: *function, ID: id}
	}
	slices.SortFunc(functions, func(a, b *Func) int { return strings.Compare(a.name, b.name) })
	r.functions = len(functions)
	origin := r.findApplication(app)
	for serial, f := range functions {
		f.serial = int32(serial)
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

// Functions returns the number of distinct functions.
func (r *Reader) Functions() int { return r.functions }

// Frame returns what is known of a frame.
func (r *Reader) Frame(id graph.FrameID) *Frame { return &r.frames[id] }

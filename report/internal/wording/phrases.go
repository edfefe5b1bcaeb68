package wording

import (
	"fmt"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
)

// tasks returns "400 goroutines" for a set, or "400 requests" if that is what they all are.
func tasks(s cohort.Set) string { return words.Count(s.Count(), noun(s)) }

func noun(s cohort.Set) string {
	switch s = s.Present(); {
	case len(s) == 0:
		return "task"
	case !s.Any(func(c *cohort.Cohort) bool { return c.Duty != cohort.Request }):
		return "request"
	case s.Any(func(c *cohort.Cohort) bool { return c.Kind != s[0].Kind }):
		return "task"
	case s[0].Kind == graph.PlatformThread:
		return "thread"
	}
	return s[0].Kind.String()
}

// subject returns "1 thread waits" or "2 threads wait".
func subject(s cohort.Set, one, many string) string { return tasks(s) + " " + verb(s, one, many) }

func verb(s cohort.Set, one, many string) string { return words.Verb(s.Count(), one, many) }

// short returns a frame's function for use in a sentence.
func short(f *callstack.Frame) string {
	if !f.Known() {
		return "code that the dump does not show"
	}
	return f.Short()
}

// at returns "Cache.Reload (line 33)".
func at(f *callstack.Frame) string {
	if f.Line > 0 {
		return fmt.Sprintf("%s (line %d)", short(f), f.Line)
	}
	return short(f)
}

const maxListed = 3

// sites names the functions that a set is in, the one with the most tasks first.
func sites(s cohort.Set) string {
	var names []string
	for _, part := range cohort.Split(s.Present(), func(c *cohort.Cohort) string { return c.Site.Enclosing }) {
		names = append(names, short(part[0].Site))
	}
	return words.List(names, maxListed)
}

// activity says what a cohort is in, so that it can follow "is in".
func (w *Writer) activity(c *cohort.Cohort) string {
	if c.Purpose == callstack.ForPermit {
		return "a wait for " + w.resourceName(w.Awaited(c))
	}
	return doing(c.Stack, c.ParksOn, c.Purpose, c.Kind)
}

// doing is [Writer.activity] for any stack. It names the library call that the site has made.
func doing(s *callstack.Stack, wait graph.Wait, purpose callstack.Purpose, kind graph.TaskKind) string {
	what := "a " + shortWait(s, wait, kind)
	switch entry := s.Role(wait, catalog.BlockingCall, catalog.BlockingSend, catalog.ClientIO, catalog.Stream); {
	case entry != nil && purpose != callstack.ForLock:
		what = indefinite(entry.Name)
	case purpose == callstack.ForOutput && s.Logs():
		what = "a write to the log's output"
	case purpose == callstack.ForReply && s.Connects():
		what = "an attempt to connect"
	case purpose == callstack.ForReply && !wait.IsIO():
		what = "a wait for an answer"
	case purpose == callstack.ForRoom && wait != graph.WaitSend:
		what = "a wait to hand something over"
	case purpose == callstack.ForTime && s.Retries():
		what = "a pause between two attempts"
	case wait == graph.UnknownWait:
		what = "a call that may be running or waiting"
	}
	if callee := s.Callee(); callee != nil && s.InApp() {
		return what + " inside " + short(callee)
	}
	return what
}

// shortWait names the primitive that a task is in, to follow "a".
func shortWait(s *callstack.Stack, wait graph.Wait, kind graph.TaskKind) string {
	switch wait {
	case graph.UnknownWait:
		return ""
	case graph.NoWait, graph.WaitScheduler:
		// A native method has no line, but nor has any of a class that was compiled without them.
		if len(s.IDs) > 1 && s.At(0).Line <= 0 && (s.At(1).Line > 0 || s.At(0).IsRuntime()) && kind != graph.Goroutine && kind != graph.Coroutine {
			return "native call"
		}
		return "computation"
	case graph.WaitSend, graph.WaitReceive:
		if kind == graph.Goroutine {
			return "channel " + wait.String()
		}
		return byRuntime(kind, "", "wait on a queue", "wait on a channel or flow")
	case graph.WaitNetwork, graph.WaitPoll, graph.WaitSyscall:
		return transfer(s, wait)
	case graph.WaitSelect, graph.WaitNative:
		return wait.String()
	case graph.WaitJoin:
		return "wait for other tasks"
	case graph.WaitClassInit:
		return "wait for a class initializer"
	case graph.WaitSleep:
		return "sleep"
	case graph.WaitForever:
		return "wait without end"
	case graph.WaitChannel, graph.WaitNilChannel:
		return "wait on a " + wait.String()
	case graph.WaitParked, graph.WaitRuntime:
		if kind == graph.Coroutine {
			return "suspended call"
		}
		return "wait"
	}
	return "wait for a " + wait.String()
}

func transfer(s *callstack.Stack, wait graph.Wait) string {
	medium := "socket"
	if wait == graph.WaitSyscall || s.Passes(catalog.FileIO) {
		medium = "file or pipe"
	}
	switch {
	case s.Writes():
		return medium + " write"
	case s.Reads():
		return medium + " read"
	case wait == graph.WaitSyscall:
		return "system call"
	}
	return "wait on a " + medium
}

// resourceName says whose lock, pool or queue it is.
func (w *Writer) resourceName(r *waitgraph.Resource) string {
	lead := r.Lead()
	owner := short(lead.Waiter)
	switch {
	case r.Kind == waitgraph.Workers:
		return w.poolName(r.Pool)
	case r.Kind == waitgraph.Carriers:
		return "a carrier"
	case r.Kind == waitgraph.Dispatcher:
		return "a dispatcher thread"
	case r.Kind == waitgraph.CPUs:
		return "a CPU"
	case r.Kind == waitgraph.Lock:
		return w.lockName(lead)
	case r.Entry != nil && (r.Kind == waitgraph.Permits || r.Kind == waitgraph.EventLoop):
		return the(r.Entry.Name)
	case r.Kind == waitgraph.Permits:
		return limitName(lead.Stack)
	case r.Kind == waitgraph.Queue && lead.Kind == graph.Goroutine && lead.WaitsOn(graph.WaitSend):
		return "room in the channel of " + owner
	case r.Kind == waitgraph.Queue:
		return "room in the queue of " + owner
	case r.Kind == waitgraph.Outside:
		return "the call in " + short(lead.Site)
	case r.Pool != nil:
		return w.poolName(r.Pool)
	case lead.Purpose == callstack.ForResult:
		return "a result in " + short(lead.Site)
	}
	return "a signal in " + owner
}

// threadsOf returns such as "3 threads of the Netty event loop", or "the UI thread".
func threadsOf(loop *catalog.Entry, blocked cohort.Set) string {
	if blocked.Count() == 1 && strings.HasSuffix(loop.Name, " thread") {
		return the(loop.Name)
	}
	return words.Count(blocked.Count(), "thread") + " of " + the(loop.Name)
}

// limitName names a limit that the catalog does not know, by the call that asks for a share.
func limitName(s *callstack.Stack) string {
	if callee := s.Callee(); callee != nil && !callee.IsGeneric() && (callee.Does(catalog.AboutAcquire) || callee.BelongsTo(catalog.AboutAcquire)) {
		return "the pool or limit behind " + short(callee)
	}
	return "the limit in " + short(s.Waiter)
}

func (w *Writer) lockName(waiter *cohort.Cohort) string {
	class := simpleName(w.Symbols.String(waiter.Object))
	switch {
	case waiter.Wait == graph.WaitClassInit && class != "":
		return "the initializer of " + class
	case waiter.Wait == graph.WaitClassInit:
		return "a class initializer"
	case waiter.TopDepth > 0 && !waiter.Wait.IsLock() && waiter.Parked() && waiter.Wrapper() != nil:
		return "the lock in " + short(waiter.Wrapper())
	case !waiter.Wait.IsLock() && waiter.Parked() && waiter.Waiter.Owner != "":
		return "a lock of " + typeName(waiter.Waiter)
	case waiter.Top.IsClosure() && waiter.Kind == graph.Goroutine:
	case waiter.Top.Owner != "" && (waiter.Top.Origin != catalog.Runtime || waiter.Kind == graph.Goroutine || waiter.Wait != graph.WaitMonitor || class == ""):
		return "a lock of " + typeName(waiter.Top)
	case class != "" && waiter.Wait == graph.WaitMonitor:
		return "the monitor of " + indefinite(class)
	}
	return "a lock in " + short(waiter.Top)
}

// typeName returns a method's type; a library's comes with its package, which says whose it is.
func typeName(f *callstack.Frame) string {
	owner, _, _ := strings.Cut(short(f), ".")
	if f.InApp() {
		return owner
	}
	return callstack.PackageName(f.Package) + "." + owner
}

func (w *Writer) poolName(pool *cohort.Workers) string {
	name := "pool"
	if pool.Entry != nil {
		name = pool.Entry.Name
	}
	if pool.Entry != nil && (pool.Entry.Role == catalog.ServerWorker || pool.Entry.Limit > 0) || pool.Name == "" {
		return the(name)
	}
	return fmt.Sprintf(`the %s "%s"`, name, w.Quote(redact.TaskName, pool.Pattern()))
}

func (w *Writer) taskName(index graph.TaskIndex) string {
	task := w.Now.Tasks[index]
	if name := w.Symbols.Name(task.Name); name != "" {
		return `"` + w.Quote(redact.TaskName, name) + `"`
	}
	return fmt.Sprintf("#%d", task.ID)
}

// maxOwnSteps is how many of the application's frames a path shows.
const maxOwnSteps = 4

// via returns the path to a wait, outermost first: the application's frames with their lines, the
// ways into libraries between them, the library's frame that waits, and the wait.
func (w *Writer) via(s *callstack.Stack, wait string) []string {
	var steps []string // innermost first
	add := func(step string) {
		if step != "" && (len(steps) == 0 || steps[len(steps)-1] != step) {
			steps = append(steps, step)
		}
	}
	add(wait)
	var foreign *callstack.Frame
	own := 0
	for _, f := range s.Calls() {
		switch {
		case !f.InApp() && s.InApp():
			if foreign = f; f == s.Top {
				add(short(f))
			}
		case own == maxOwnSteps:
			add("…")
		default:
			if foreign != nil {
				add(short(foreign))
			}
			if own, foreign = own+1, nil; f.Line > 0 {
				add(fmt.Sprintf("%s:%d", short(f), f.Line))
			} else {
				add(short(f))
			}
		}
	}
	if handler := s.Role(graph.UnknownWait, catalog.Handler); handler != nil {
		add(handler.Name)
	}
	if slices.Reverse(steps); len(steps) <= 2 {
		return nil // It would only repeat the site.
	}
	return steps
}

// byRuntime picks the advice for the kind of task at hand.
func byRuntime(kind graph.TaskKind, forGo, forJava, forKotlin string) string {
	switch kind {
	case graph.Goroutine:
		return forGo
	case graph.Coroutine:
		return forKotlin
	}
	return forJava
}

// simpleName returns a class's name without its package.
func simpleName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// the puts the article before a catalog entry's name, unless it is a proper name such as Dispatchers.IO.
func the(name string) string {
	if first, _, _ := strings.Cut(name, " "); strings.HasPrefix(first, "Dispatchers.") {
		return name
	}
	return "the " + name
}

func indefinite(name string) string {
	// An abbreviation is read letter by letter, unless it has a vowel in second place, as NATS has.
	spelled := len(name) > 2 && name[:3] == strings.ToUpper(name[:3]) && !strings.ContainsAny(name[1:2], "AEIOU")
	if strings.ContainsAny(name[:1], "AEIOaeio") || spelled && strings.ContainsAny(name[:1], "FHLMNRSX") || strings.HasPrefix(name, "un") {
		return "an " + name
	}
	return "a " + name
}

// withoutArticle takes the article off again.
func withoutArticle(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "the "), "a "), "an ")
}

// sentences joins the parts that are not empty, and says nothing twice.
func sentences(parts ...string) string {
	text := ""
	for _, part := range parts {
		if !strings.Contains(text, part) {
			text += " " + part
		}
	}
	return strings.TrimSpace(text)
}

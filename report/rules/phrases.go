package rules

import (
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

// tasks returns "400 goroutines" for a set.
func tasks(s view.Set) string { return words.Count(s.Count(), noun(s)) }

func noun(s view.Set) string {
	switch {
	case len(s) == 0 || s.Any(func(c *view.Cohort) bool { return c.Kind != s[0].Kind }):
		return "task"
	case s[0].Kind == graph.PlatformThread:
		return "thread"
	}
	return s[0].Kind.String()
}

// subject returns "1 thread waits" or "2 threads wait".
func subject(s view.Set, one, many string) string {
	return tasks(s) + " " + words.Verb(s.Count(), one, many)
}

// doing says what a cohort is in, so that it can follow "is in".
func doing(c *view.Cohort) string {
	if call := c.Has(catalog.BlockingCall); call != nil && c.Wait == graph.WaitNetwork {
		return indefinite(call.Name)
	}
	if c.Wait == graph.WaitParked && c.Kind == graph.Coroutine {
		return "a suspended call"
	}
	if c.Kind != graph.Goroutine && c.WaitsOn(graph.WaitSend, graph.WaitReceive) {
		return "a wait on a queue"
	}
	return describeWait(c.Wait)
}

func describeWait(wait graph.Wait) string {
	switch wait {
	case graph.UnknownWait:
		return "a call that may be running or waiting"
	case graph.NoWait, graph.WaitScheduler:
		return "a computation"
	case graph.WaitSend, graph.WaitReceive:
		return "a channel " + wait.String()
	case graph.WaitSelect:
		return "a select"
	case graph.WaitJoin:
		return "a wait for other tasks"
	case graph.WaitClassInit:
		return "a wait for a class initializer"
	case graph.WaitSleep:
		return "a sleep"
	case graph.WaitNetwork:
		return "socket I/O"
	case graph.WaitSyscall:
		return "a system call"
	case graph.WaitNative:
		return "a call into C"
	case graph.WaitForever:
		return "a wait without end"
	case graph.WaitChannel, graph.WaitNilChannel:
		return "a wait on a " + wait.String()
	case graph.WaitParked, graph.WaitPoll, graph.WaitRuntime:
		return "a wait"
	}
	return "a wait for a " + wait.String()
}

// at returns "Cache.Reload (line 33)".
func (p *Pass) at(frame graph.FrameID) string {
	if line := p.Symbols.Frame(frame).Line; line > 0 {
		return fmt.Sprintf("%s (line %d)", p.Short(frame), line)
	}
	return p.Short(frame)
}

// sites names the functions that a set is in, the most crowded first.
func (p *Pass) sites(s view.Set) string {
	var names []string
	for _, part := range view.Split(s, func(c *view.Cohort) string { return p.Enclosing(c.Site) }) {
		names = append(names, p.Short(part[0].Site))
	}
	return words.List(names, 3)
}

// waited says how long a set has waited, if the dump tells.
func waited(s view.Set) []string {
	shortest, longest := s.Ages()
	switch {
	case longest == 0:
		return nil
	case shortest == longest:
		return []string{"the wait has lasted " + words.Duration(longest.Duration())}
	case shortest == 0:
		return []string{"the longest wait has lasted " + words.Duration(longest.Duration())}
	}
	return []string{fmt.Sprintf("the waits have lasted %s to %s", words.Duration(shortest.Duration()), words.Duration(longest.Duration()))}
}

// counts returns " (10 → 20 → 30)" for a series, and nothing for one snapshot.
func counts(t view.Trend) string {
	if t.Points() < 2 {
		return ""
	}
	return " (" + words.Series(t.Counts) + ")"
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

// remedy returns the catalog's remedy, or else the general one.
func remedy(entry *catalog.Entry, general string) string {
	if entry != nil && entry.Remedy != "" {
		return entry.Remedy
	}
	return general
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
	if strings.ContainsAny(name[:1], "AEIOUaeiou") || strings.HasPrefix(name, "HTTP") {
		return "an " + name
	}
	return "a " + name
}

// bare takes the article off again.
func bare(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "the "), "a ") }

func number(s view.Set) string { return words.Number(s.Count()) }

func verb(s view.Set, one, many string) string { return words.Verb(s.Count(), one, many) }

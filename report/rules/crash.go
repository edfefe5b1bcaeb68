package rules

import (
	"fmt"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/view"
	"taskdump/report/internal/words"
)

var crash = &Rule{
	Name: "crash", Kind: Crash, Summary: "a panic, fatal error or test time-out",
	Run: func(p *Pass) {
		if p.Crash == nil {
			return
		}
		switch p.Crash.Cause {
		case graph.TestTimeout:
			p.reportTimeout()
		case graph.AllAsleep:
			p.reportAllAsleep()
		case graph.TestsLeftTasks: // A leak, which never-wakes reports.
		case graph.OutOfThreads:
			if p.mostThreadsHeld() == nil { // Otherwise held-threads names who took them.
				p.reportFault()
			}
		default:
			p.reportFault()
		}
	},
}

func (p *Pass) reportFault() {
	what := "Fatal error"
	if p.Crash.Cause == graph.Panic {
		what = "Panic"
	}
	f := Finding{
		Severity: Critical, Proved: true, Firm: true, Doing: "the faulting call",
		Title: what + ": " + p.crashMessage(),
		Why:   []string{"the runtime printed this as it ended the process"},
		So:    "the process is gone, with all the work that it had in hand",
		Fix:   p.commonCrash().fix,
		Cause: p.Where(func(c *view.Cohort) bool { return c.Flags.Has(graph.Faulting) }),
	}
	if len(f.Cause) > 0 {
		// A deferred function that panics again lies on top of the fault.
		frames := f.Cause[0].Frames
		for depth, frame := range f.Cause[0].Frames {
			if name := p.Function(frame); name == "panic" || name == "runtime.gopanic" {
				frames = f.Cause[0].Frames[depth:]
			}
		}
		f.Stack, f.Starter = p.NewStack(frames), f.Cause[0].Starter
		f.Title = fmt.Sprintf("%s in %s: %s", what, p.Short(f.Stack.Site), p.crashMessage())
	}
	p.Report(f)
}

// A commonCrash is one that the words of its message give away.
type commonCrash struct{ words, fix string }

var commonCrashes = [...]commonCrash{
	{"concurrent map", "Guard every use of this map with one mutex, or use sync.Map. go test -race shows the other party."},
	{"nil pointer", "Find which value on this line is nil, and handle the case that leaves it so."},
	{"nil map", "Make the map before writing to it."},
	{"out of range", "Check the length before indexing or slicing here."},
	{"closed channel", "Let only the sender close the channel, and only once all sends are done."},
	{"stack overflow", "Bound the recursion that leads here."},
	{"out of memory", "Take a heap profile before the limit is reached; this is only the allocation that failed."},
	{"unlock of unlocked", "Pair each Unlock with one Lock on every path."},
	{"negative WaitGroup", "Call Done exactly once for each Add."},
}

func (p *Pass) commonCrash() commonCrash {
	for _, known := range commonCrashes {
		if strings.Contains(p.Crash.Message, known.words) {
			return known
		}
	}
	return commonCrash{fix: "Open this line and handle the case that the message describes."}
}

// crashMessage still says which common crash it is when the message is redacted.
func (p *Pass) crashMessage() string {
	message := p.Quote(view.Message, p.Crash.Message)
	if known := p.commonCrash().words; known != "" && p.Redacts() {
		message += " (" + known + ")"
	}
	return message
}

func (p *Pass) reportTimeout() {
	stuck := p.Where(func(c *view.Cohort) bool { return !c.Idle && c.Site != 0 })
	culprits := stuck.Where(p.runsTimedOutTest)
	if len(culprits) == 0 {
		culprits = stuck.Where(func(c *view.Cohort) bool { return c.InApp })
	}
	f := Finding{
		Severity: Critical, Proved: true, Firm: true, Stalled: p.Cohorts,
		Title: "A test timed out",
		Why:   []string{p.crashMessage()},
		So:    "the run was aborted, and later tests did not run",
		Fix:   "Find who was to end this wait, and let it do so first; a longer time-out will not help a test that is stuck.",
	}
	if len(p.Crash.Tests) > 0 {
		test, subtest, _ := strings.Cut(p.Crash.Tests[len(p.Crash.Tests)-1], "/")
		f.Title = strings.TrimSuffix(test+"/"+p.Quote(view.TestCase, subtest), "/") + " timed out"
	}
	if len(culprits) > 0 {
		// The one that has got deepest is what the others wait for.
		f.Cause = view.Set{slices.MaxFunc(culprits, func(a, b *view.Cohort) int { return len(a.Path) - len(b.Path) })}
		f.Title += " in " + p.Short(f.Cause[0].Site)
		if others := stuck.Without(f.Cause).Where(func(c *view.Cohort) bool { return c.InApp }); len(others) > 0 {
			f.Why = append(f.Why, fmt.Sprintf("%s still in %s", subject(others, "is", "are"), p.sites(others)))
		}
	}
	p.Report(f)
}

func (p *Pass) runsTimedOutTest(c *view.Cohort) bool {
	if len(p.Crash.Tests) == 0 {
		return p.Calls(c.Stack, "testing.tRunner")
	}
	return slices.ContainsFunc(c.Frames, func(frame graph.FrameID) bool {
		return slices.ContainsFunc(p.Crash.Tests, func(test string) bool {
			test, _, _ = strings.Cut(test, "/")
			return strings.HasSuffix(p.Enclosing(frame), "."+test)
		})
	})
}

func (p *Pass) reportAllAsleep() {
	asleep := p.Where(func(c *view.Cohort) bool { return !c.Idle })
	f := Finding{
		Kind: Deadlock, Severity: Critical, Proved: true, Firm: true, Stalled: p.Cohorts,
		Title: "All goroutines are asleep",
		Why:   []string{"the runtime found every goroutine blocked, with no timer or I/O pending"},
		So:    "the runtime ended the process",
		Fix:   "Break the circle: start the receiver before waiting for the senders, close channels when done, and take locks in one order.",
	}
	// Idle workers are asleep too, but only for want of work.
	f.Cause = asleep.Where(func(c *view.Cohort) bool { return c.Wait.IsLock() || c.WaitsOn(graph.WaitSend, graph.WaitNilChannel) })
	if len(f.Cause) == 0 {
		f.Cause = asleep
	}
	if len(f.Cause) > 0 {
		f.Title += ": " + subject(p.Main(f.Cause), "waits", "wait") + " in " + p.Short(f.Cause[0].Site)
	}
	var waits []string
	for _, part := range asleep.BySite() {
		waits = append(waits, fmt.Sprintf("%s in %s at %s", words.Number(part.Count()), doing(part[0]), p.at(part[0].Site)))
	}
	if len(waits) > 0 {
		f.Why = append(f.Why, words.List(waits, 4))
	}
	p.Report(f)
}

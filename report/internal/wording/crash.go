package wording

import (
	"fmt"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
)

const processGone = "the process is gone, with all the work that it had in hand"

func (w *Writer) crash(f *fault.Fault) Text {
	what := "Fatal error"
	switch w.Crash.Cause {
	case graph.TestTimeout:
		return w.timedOut(f)
	case graph.AllAsleep:
		return w.allAsleep(f)
	case graph.Panic:
		what = "Panic"
	}
	if f.Site.Known() {
		what += " in " + short(f.Site)
	}
	if w.Crash.Message == "" && !w.lacks(graph.WaitTargets) {
		return w.coreCrash(f, what)
	}
	return Text{
		Title: what + ": " + w.crashMessage(), Doing: "the faulting call", Fix: w.commonCrash().fix, Via: w.via(f.Stack, ""),
		Why: []string{"the runtime printed this as it ended the process"},
		So:  processGone,
	}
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

func (w *Writer) commonCrash() commonCrash {
	for _, known := range commonCrashes {
		if strings.Contains(w.Crash.Message, known.words) {
			return known
		}
	}
	return commonCrash{fix: "Open this line and handle the case that the message describes."}
}

// crashMessage still says which common crash it is when the message is redacted.
func (w *Writer) crashMessage() string {
	message := w.Quote(redact.Message, w.Crash.Message)
	if known := w.commonCrash().words; known != "" && w.Redacts {
		message += " (" + known + ")"
	}
	return message
}

func (w *Writer) timedOut(f *fault.Fault) Text {
	t := Text{
		Title: "A test timed out",
		Why:   []string{w.crashMessage()},
		So:    "the run was aborted, and later tests did not run",
		Fix:   "Find who was to end this wait, and let it do so first; a longer time-out will not help a test that is stuck.",
	}
	if len(w.Crash.Tests) > 0 {
		test, subtest, _ := strings.Cut(w.Crash.Tests[len(w.Crash.Tests)-1], "/")
		t.Title = strings.TrimSuffix(test+"/"+w.Quote(redact.TestCase, subtest), "/") + " timed out"
	}
	if len(f.Cause) > 0 {
		t.Title, t.Doing, t.Via = t.Title+" in "+short(f.Site), w.activity(f.Cause[0]), w.via(f.Stack, "")
		if others := w.Cohorts.Without(f.Cause).Where(func(c *cohort.Cohort) bool { return c.InApp() && !c.Idle() }); len(others) > 0 {
			t.Why = append(t.Why, fmt.Sprintf("%s still in %s", subject(others, "is", "are"), sites(others)))
		}
	}
	return t
}

func (w *Writer) allAsleep(f *fault.Fault) Text {
	t := Text{
		Title: "All goroutines are asleep",
		Why:   []string{"the runtime found every goroutine blocked, with no timer or I/O pending"},
		So:    "the runtime ended the process",
		Fix:   "Break the circle: start the receiver before waiting for the senders, close channels when done, and take locks in one order.",
	}
	if len(f.Cause) > 0 {
		t.Title, t.Doing = t.Title+": "+subject(f.Cause.BySite()[0], "waits", "wait")+" in "+short(f.Site), w.activity(f.Cause[0])
	}
	var waits []string
	for _, part := range w.Where(func(c *cohort.Cohort) bool { return !c.Idle() }).BySite() {
		waits = append(waits, fmt.Sprintf("%s in %s at %s", words.Number(part.Count()), w.activity(part[0]), at(part[0].Site)))
	}
	t.Why = append(t.Why, words.List(waits, maxSentences))
	return t
}

// Package wording puts a fault into English. It is the only step that does, and it decides nothing:
// every sentence comes from a fact in the fault or the graph.
package wording

import (
	"slices"
	"time"

	"taskdump/report/internal/fault"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// A Writer words the faults of one process.
type Writer struct {
	*waitgraph.Graph
	Redacts  bool
	Target   string           // what names the process to taskdump capture; empty if that is not known
	StandIns *redact.StandIns // shared by all that word parts of one process
}

// A Text is all that a finding says.
type Text struct {
	Title    string
	Doing    string   // what happens at the site
	Via      []string // the path to the wait, outermost first
	Why      []string // the evidence
	Chain    []string // from those who suffer to the cause; each link waits for the next
	So       string   // the consequence
	Symptoms []string
	Fix      string

	Tasks  int
	Growth *Growth
	Wait   time.Duration // how long an arrival can expect to queue
	Lost   time.Duration // the recorded waiting
	Memory int64         // an estimate of the bytes that leaked tasks hold
}

// maxSentences keeps the evidence and the symptoms of a finding readable.
const maxSentences = 6

// Describe words a fault.
func (w *Writer) Describe(f *fault.Fault) Text {
	t := w.describe(f)
	if t.Tasks == 0 {
		t.Tasks = f.Cause.Count()
	}
	if len(f.Cause) > 0 && f.Rule != rules.Crashed {
		if t.Doing == "" {
			t.Doing = w.activity(f.Cause[0])
		}
		t.Via = w.via(f.Stack, shortWait(f.Cause[0].Stack, f.Cause[0].ParksOn, f.Cause[0].Kind))
	} else if f.Delay != nil && f.Stack.Site.Known() {
		t.Via = w.via(f.Stack, "")
	}
	t.Why, t.Symptoms = append(t.Why, w.targets(f)...), w.symptoms(f)
	for _, other := range f.Also {
		// A recording's sight of the same fault is more evidence.
		if other.Delay != nil && (other.Level == strain.Alarm || other.Level == f.Level) && f.Delay == nil && len(t.Why) < maxSentences {
			recorded := w.describe(other)
			t.Why, t.Lost = append(t.Why, "in the recording, "+recorded.Why[0]), max(t.Lost, recorded.Lost)
		} else if other.Root == nil && other.Delay == nil && other.Level == strain.Alarm && len(t.Symptoms) < maxSentences && other.Site != f.Site {
			t.Symptoms = append(t.Symptoms, w.describe(other).Title)
		}
	}
	t.Why = slices.DeleteFunc(t.Why, func(sentence string) bool { return sentence == "" })
	return t
}

func (w *Writer) describe(f *fault.Fault) Text {
	switch {
	case f.Delay != nil:
		return w.recorded(f)
	case f.Root == nil:
		return w.checked(f)
	case len(f.Cycle) > 0:
		return w.deadlock(f)
	case f.Weakest == waitgraph.Unrelated:
		return w.unheld(f)
	case f.Root.Pin.Site != nil:
		return w.pinned(f)
	case f.Root.Kind == waitgraph.Lock:
		return w.heldLock(f)
	case f.Root.Kind == waitgraph.EventLoop:
		return w.blockedLoop(f)
	case f.Root.Kind == waitgraph.Workers:
		return w.fullPool(f)
	case f.Rule == rules.RunQueue:
		return w.runQueue(f)
	}
	return w.heldResource(f)
}

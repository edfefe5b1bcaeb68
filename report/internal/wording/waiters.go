package wording

import (
	"fmt"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// unheld words a fault that is named by its waiters, since nobody is seen to hold what they wait for.
func (w *Writer) unheld(f *fault.Fault) Text {
	switch {
	case f.Root.Kind == waitgraph.Lock:
		return w.unheldLock(f)
	case f.Root.Kind == waitgraph.CPUs:
		return w.busyCPUs(f)
	case f.Rule == rules.ResourceQueue:
		return w.unheldResource(f)
	case f.Rule == rules.BusyLoop:
		return w.spin(f)
	case f.Rule == rules.HeldThreads:
		return w.heldThreads(f)
	}
	set, lead, site := f.Cause, f.Cause[0], short(f.Site)
	p := w.Waiting(f.Root)
	if set.Count() != p.Now() {
		p = w.Progress(set)
	}
	t := Text{Tasks: set.Count(), Fix: release(lead), Why: []string{w.leakEvidence(f, p), motion(p, party(set, noun(set)))}}
	if subtask := w.restingSubtask(set); subtask != nil {
		t.Why = append(t.Why, fmt.Sprintf("most have a subtask that is in %s in %s", w.activity(subtask), short(subtask.Site)))
		t.Fix = sentences("They seem to wait for those subtasks.", release(subtask))
	}
	if lead.Kind == graph.PlatformThread && len(lead.Tasks()) > 0 && !set.Serving() {
		if name := w.Symbols.Name(w.Now.Tasks[lead.Tasks()[0]].Name); name != "" {
			t.Why = append(t.Why, fmt.Sprintf(`%s named "%s"`, verb(set, "it is", "one is"), w.Quote(redact.TaskName, name)))
		}
	}
	switch entry := lead.Has(catalog.Stranded, catalog.Client, catalog.Companion); {
	case f.Sign == strain.Unclosed:
		t.Title = fmt.Sprintf("%s each keep an unclosed %s", tasks(set), entry.Name)
	case f.Rule == rules.UnsharedClient && entry != nil:
		t.Title = fmt.Sprintf("%s instances of %s are open", words.Number(set.Count()), entry.Name)
	case f.Rule == rules.UnsharedClient:
		t.Title = fmt.Sprintf("%s of a library run in %s, each started on its own", tasks(set), site)
	case f.Sign == strain.Piling && !lead.Purpose.Owed(), f.Sign == strain.Copies, f.Rule == rules.FleetOutlier:
		if t.Title = fmt.Sprintf("%s have piled up in %s", tasks(set), site); callsLibrary(lead) {
			t.Title += ", inside " + short(lead.Callee())
		}
	default:
		t.Title = fmt.Sprintf("%s stuck in %s, in %s", subject(set, "is", "are"), site, w.activity(lead))
		if f.Site != lead.Site {
			t.Title = fmt.Sprintf("%s that %s waits for %s stuck in %s, in %s", tasks(set), site, verb(set, "is", "are"), short(lead.Site), w.activity(lead))
		}
		if f.Level < strain.Alarm {
			t.Title = fmt.Sprintf("%s in %s, in %s", subject(set, "waits", "wait"), site, w.activity(lead))
		}
	}
	if t = leak(t, lead.Kind, len(lead.IDs), growthOf(p)); lead.Purpose.Owed() && f.Sign != strain.Orphaned {
		if t.So = verb(set, "it ends", "they end") + " only when that wait does"; t.Growth != nil {
			t.So += "; " + t.Growth.String()
		}
	}
	if victims := f.Victims(); len(f.Path) > 1 {
		if t.Chain = w.chain(f); victims.Count() > set.Count() {
			t.Title += "; " + subject(victims, "waits", "wait") + " behind " + verb(set, "it", "them")
			t.So = subject(victims, "is", "are") + " blocked in " + sites(victims) + counts(w.Counts(victims))
		}
	}
	return t
}

func (w *Writer) leakEvidence(f *fault.Fault, p progress.Progress) string {
	lead, settle := f.Cause[0], ""
	if f.Level < strain.Alarm && p.Points() == 1 {
		settle = "; a series would show whether they end"
	}
	if len(f.Path) > 1 && strain.Of(w.Graph, f.Root).Sign != f.Sign {
		return "the link to those who wait behind is inferred: " + relationText(w.Holding(f.Path[len(f.Path)-2]).Relation)
	}
	switch f.Sign {
	case strain.Backlogged:
		return "so many wait in the middle of one operation, and no task is seen to work on it" + counts(p)
	case strain.Deserted:
		return fmt.Sprintf("%s of them have nothing left that watches their connection, as when the client has gone", words.Number(w.Unwatched(f.Cause))) + settle
	case strain.Unclosed:
		return "this wait ends only when it is closed, and few or no tasks are using them"
	case strain.Copies:
		if lead.Is(catalog.Client) {
			return "each keeps one task here until it is closed, and programs need only a few" + counts(p)
		}
		return "there are no connections that they could be serving" + counts(p) + settle
	case strain.Orphaned:
		switch lineage := w.Lineage(f.Cause); {
		case lead.Purpose == callstack.ForResult:
			return "no goroutine that they started is still at work"
		case lineage.Orphaned:
			return "most of the calls that started them have returned" + counts(p) + settle
		case lineage.Living.MaxAge() > 0:
			return "some of the goroutines that started them have themselves waited for a minute or more"
		}
		return "nothing is seen to take what they hand over" + counts(p) + settle
	case strain.Piling:
		return words.Series(p.Counts) + ": " + pileEvidence(f, p)
	}
	if p.Points() > 1 {
		return "the count is " + words.Series(p.Counts)
	}
	return ""
}

// restingSubtask returns the cohort in which most of some tasks that wait for others have a subtask, or nil.
// One that waits for input or for work is nobody's holder, but may never end.
func (w *Writer) restingSubtask(parents cohort.Set) *cohort.Cohort {
	if parents[0].Wait != graph.WaitJoin {
		return nil
	}
	counts := map[*cohort.Cohort]int{}
	for task := range parents.Tasks() {
		seen := map[*cohort.Cohort]bool{}
		for child := range w.Children(w.Last(), task) {
			if c := w.Of(child); c.Resting() && !c.Idle() && !seen[c] {
				if seen[c], counts[c] = true, counts[c]+1; 2*counts[c] > parents.Count() {
					return c
				}
			}
		}
	}
	return nil
}

func pileEvidence(f *fault.Fault, p progress.Progress) string {
	switch {
	case f.Level < strain.Alarm && !p.Trended():
		return "a third snapshot would rule out warm-up"
	case f.Level < strain.Alarm:
		return "this may only be clients that connect and stay, or a slow start"
	case !p.Tracked:
		return "the count rises at every step; profiles cannot show whether any leave"
	case p.LeftLate > 0:
		return fmt.Sprintf("of those that were seen twice, only %s left", words.Number(p.LeftLate))
	}
	return "none that was seen twice has left"
}

func (w *Writer) spin(f *fault.Fault) Text {
	p, lead := w.Progress(f.Root.Waiters), f.Cause[0]
	t := Text{
		Title: fmt.Sprintf("%s running in %s", subject(f.Cause, "keeps", "keep"), short(f.Site)),
		Why:   []string{fmt.Sprintf("the same %s there in all %d snapshots", words.Verb(p.Throughout, "one runs", words.Number(p.Throughout)+" run"), p.Points())},
		So:    "each takes all the CPU time that it gets; if this is a batch job, that is as it should be",
		Fix:   endLoop(lead),
	}
	if p.Points() == 1 {
		t.Why[0] = "several threads are in code that is known to loop without end, and each has used much CPU time"
	} else if p.Throughout == 0 {
		t.Why[0] = "tasks are caught computing there" + counts(p)
	}
	if p.CPUShare > 0 {
		t.Why = append(t.Why, fmt.Sprintf("%s used %s of a CPU between the last two", verb(f.Cause, "it", "each"), words.Percent(p.CPUShare)))
	}
	if known := lead.Has(catalog.Spins); known != nil {
		t.Doing, t.Fix = "a loop in "+known.Name, remedy(known, t.Fix)
	}
	if f.Level == strain.Alarm {
		t.So = "each takes all the CPU time that it gets, and is not seen to finish"
	}
	if pool := w.PoolOf(f.Cause); pool != nil && pool.Size > 1 && lead.Has(catalog.Spins) == nil {
		t.So = "other work for " + w.poolName(pool) + " waits in its queue, which no dump shows"
		t.Fix = "The dumps cannot tell an endless loop from one costly job after another. Check the loop's way out, then make the work cheaper, bound it or admit less of it."
	}
	return t
}

func (w *Writer) heldThreads(f *fault.Fault) Text {
	p := w.Progress(f.Cause)
	t := Text{
		Growth: growthOf(p), Fix: unblock(f.Cause[0]), Chain: []string{words.Count(f.Cause.Count(), "OS thread"), short(f.Site)},
		Title: fmt.Sprintf("%s each hold an OS thread in %s", tasks(f.Cause), short(f.Site)),
		Why:   []string{fmt.Sprintf("they are in %s%s", w.activity(f.Cause[0]), counts(p)), motion(p, "the goroutines")},
		So:    "the runtime makes a new thread for each, and ends the process at " + words.Number(threshold.GoThreads),
	}
	if w.Crash != nil && w.Crash.Cause == graph.OutOfThreads {
		t.Title, t.So = "The process ran out of OS threads, held in "+short(f.Site), "the runtime ended the process: "+w.crashMessage()
	}
	return t
}

package wording

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
	"taskdump/report/internal/words"
)

// relationText says why some tasks are taken for the holders.
func relationText(relation waitgraph.Relation) string {
	return map[waitgraph.Relation]string{
		waitgraph.OwnPool:       "no other thread is seen to work on what they wait for",
		waitgraph.OnlyStuck:     "nothing in the stacks links the two, but this is the other work that is stuck",
		waitgraph.SameLibrary:   "both are inside the same library",
		waitgraph.SamePackage:   "both are inside the same package",
		waitgraph.Colleague:     "of the tasks that do the waiters' job, only this is in a slow call",
		waitgraph.SameType:      "both are in methods of the same type",
		waitgraph.HasAddress:    "a variable on the stack, still in use, has the address that the others wait on",
		waitgraph.Deferred:      "it has deferred the release of that very object, and has yet to run it",
		waitgraph.BlockedLoop:   "an event loop is blocked there, and such a loop is what completes an asynchronous call",
		waitgraph.Consumer:      "the type that the waiters call is the one that runs there",
		waitgraph.Reentered:     "the stack leaves that code through a callback and enters it again",
		waitgraph.PastTheCall:   "the stack is further on in a function that the waiters are still in",
		waitgraph.SameReceiver:  "the stack is in a method of the object that has the lock",
		waitgraph.KnownUse:      "the stack shows it in use",
		waitgraph.HandedOver:    "the stack runs a closure of the function in which the others wait",
		waitgraph.InsideTheCall: "the stack is inside the very call at which the others wait",
		waitgraph.PastTheWait:   "the stack is past the line at which the others wait",
		waitgraph.Started:       "the waiters started that work",
		waitgraph.Stated:        "the dump says so",
	}[relation]
}

// counts returns " (10 → 20 → 30)" for a series, and nothing for one snapshot.
func counts(p progress.Progress) string {
	if p.Points() < 2 {
		return ""
	}
	return " (" + words.Series(p.Counts) + ")"
}

// motion says how long some tasks have waited, or that they do get through. who is the sentence's
// subject if it is about them all, such as "the holders".
func motion(p progress.Progress, who string) string {
	some := func(count int) string {
		if count < p.Now() {
			return words.Number(count) + " of " + have(count, who)
		}
		return have(count, who)
	}
	switch {
	case p.Oldest > 0 && p.Youngest == p.Oldest:
		return fmt.Sprintf("%s waited for %s or more", have(p.Now(), who), words.Duration(p.Oldest))
	case p.Oldest > 0 && p.Youngest > 0:
		return fmt.Sprintf("%s waited for %s to %s", have(p.Now(), who), words.Duration(p.Youngest), words.Duration(p.Oldest))
	case p.Oldest > 0 && p.Oldest == threshold.Long:
		return some(p.Aged) + " waited for a minute or more"
	case p.Oldest > 0:
		return fmt.Sprintf("%s waited for a minute or more, the longest for %s", some(p.Aged), words.Duration(p.Oldest))
	case p.Motion == progress.Moving:
		return who + words.Verb(p.Now(), " is", " are") + " not in the same wait from one snapshot to the next"
	case p.Motion != progress.Stuck:
		return ""
	case p.AgedHung > p.Throughout || !p.Tracked:
		return fmt.Sprintf("%s waited for %s or more", some(p.AgedHung), words.Duration(threshold.Hung))
	}
	lasting, since := p.Throughout, fmt.Sprintf("in all %d snapshots", p.Points())
	if lasting == 0 {
		lasting, since = p.Lasting(), "in the last two snapshots"
	} else if p.Span > 0 {
		since += ", over " + words.Duration(p.Span)
	}
	if lasting < p.Now() {
		who = words.Number(lasting) + " of " + who
	}
	// A task that is reused may have gone and come back, so this claims no more than the dumps show.
	return fmt.Sprintf("%s%s at the same point %s", who, words.Verb(lasting, " is", " are"), since)
}

func have(count int, who string) string { return who + words.Verb(count, " has", " have") }

// party returns "the holder" or "the holders".
func party(s cohort.Set, name string) string { return "the " + verb(s, name, name+"s") }

// Growth is how a count rose over a series.
type Growth struct {
	Counts    []int
	PerSecond float64       // zero if the dumps carry no times
	Doubles   time.Duration // how long until the count has doubled, at that rate
}

func growthOf(p progress.Progress) *Growth {
	if p.Size != progress.Growing {
		return nil
	}
	return newGrowth(p.Counts, p.Span)
}

func newGrowth(counts []int, span time.Duration) *Growth {
	g := &Growth{Counts: counts}
	if now := counts[len(counts)-1]; span > 0 {
		g.PerSecond = float64(now-counts[0]) / span.Seconds()
		g.Doubles = time.Duration(min(float64(now)/g.PerSecond, 1e9) * float64(time.Second))
	}
	return g
}

func (g *Growth) String() string {
	if g.PerSecond == 0 {
		last := len(g.Counts) - 1
		return fmt.Sprintf("the count grows by %s a dump", words.Decimal(float64(g.Counts[last]-g.Counts[0])/float64(last)))
	}
	return fmt.Sprintf("the count grows by %s a minute and doubles in %s", words.Decimal(60*g.PerSecond), words.Duration(g.Doubles))
}

// queue fills in what a queue means for those in it.
func (w *Writer) queue(t Text, f *fault.Fault, r *waitgraph.Resource) Text {
	waiters := r.Waiters.Without(f.Cause)
	if waiters.Count() == 0 || f.Weakest == waitgraph.Unrelated {
		waiters = r.Waiters
	}
	p := w.Progress(waiters)
	t.Tasks, t.Growth, t.Wait, t.Chain = waiters.Count(), growthOf(p), p.ExpectedWait(), w.chain(f)
	if t.So = subject(waiters, "is", "are") + " blocked"; waiters[0].Site.Known() {
		t.So += " in " + sites(waiters)
	}
	if t.So += counts(p); t.Wait > 0 {
		t.So += fmt.Sprintf("; %s a second leave the queue, so a new one waits about %s", words.Decimal(float64(p.Left)/p.Span.Seconds()), words.Duration(t.Wait))
	} else if p.Motion == progress.Stuck {
		t.So += "; " + motion(p, party(waiters, "waiter"))
	}
	// The queue at the cause may be short, and the long one a link or two before it.
	behind := slices.IndexFunc(f.Path, func(link *waitgraph.Resource) bool { return link != r && link.Count() >= threshold.LongQueue })
	if behind >= 0 && waiters.Count() < threshold.Several {
		queued := f.Path[behind].Waiters
		t.Title += "; " + subject(queued, "waits", "wait") + " behind that"
		t.Tasks, t.So = t.Tasks+queued.Count(), t.So+"; so are "+tasks(queued)+" in "+sites(queued)
	}
	return t
}

// chain leads from the largest group of victims to the cause.
func (w *Writer) chain(f *fault.Fault) []string {
	var links []string
	for _, r := range f.Path {
		if len(links) == 0 && r.Waiters.Count() > 0 {
			links = append(links, tasks(r.Waiters))
		}
		if h := w.Holding(r); h.Relation == waitgraph.Started {
			links = append(links, tasks(h.Holders)+" that they started")
		} else if r.Kind != waitgraph.Outside || r != f.Root {
			links = append(links, w.ResourceLabel(r))
		}
	}
	if len(f.Cycle) > 0 {
		return append(links, "cycle in "+sites(f.Cause))
	} else if f.Weakest == waitgraph.Unrelated && f.Root.Kind >= waitgraph.Lock {
		return links
	}
	return append(links, short(f.Site))
}

// ResourceLabel names a resource, with how much of it is taken if its size is known.
func (w *Writer) ResourceLabel(r *waitgraph.Resource) string {
	name := withoutArticle(w.resourceName(r))
	switch h := w.Holding(r); {
	case r.Pin.Site != nil:
		return fmt.Sprintf("carriers (%d of %d pinned)", w.pinnedCount(r), w.Carriers.Busy+w.Carriers.Spare)
	case r.Kind == waitgraph.Workers, r.Kind == waitgraph.Signal && r.Pool != nil:
		return fmt.Sprintf("%s (%d of %d busy)", name, len(r.Pool.Tasks), r.Pool.Size)
	case r.Kind == waitgraph.Permits && len(h.Holders) > 0:
		return fmt.Sprintf("%s (%s)", name, words.Count(h.Holders.Count(), "holder"))
	}
	return name
}

// symptoms lists what else is under strain because of a fault.
func (w *Writer) symptoms(f *fault.Fault) []string {
	var told []string
	for _, s := range f.Symptoms {
		if s.Level < strain.Alarm || s.Resource == f.Root || slices.Contains(f.Cycle, s.Resource) || len(s.Waiters) > 0 && s.Waiters.Most(f.Cause.Members()) {
			continue
		}
		var sentence string
		switch {
		case s.Kind == waitgraph.Workers:
			sentence = fmt.Sprintf("%d of %d threads of %s are busy", len(s.Pool.Tasks), s.Pool.Size, w.poolName(s.Pool))
		case s.Kind == waitgraph.EventLoop:
			sentence = threadsOf(s.Entry, w.Holding(s.Resource).Holders) + verb(w.Holding(s.Resource).Holders, " is", " are") + " blocked"
		case s.Pin.Site != nil:
			sentence = fmt.Sprintf("%s pinned in %s", words.Count(w.pinnedCount(s.Resource), "carrier"), short(s.Pin.Site))
		case s.Lead().Resting() || f.Root != nil && f.Root.Pin.Site != nil && s.Kind == waitgraph.Carriers:
			continue
		case s.Kind >= waitgraph.Lock:
			sentence = subject(s.Waiters, "waits", "wait") + " for " + w.resourceName(s.Resource)
		default:
			sentence = subject(s.Waiters, "waits", "wait") + " in " + sites(s.Waiters)
		}
		if len(told) < maxSentences && !slices.Contains(told, sentence) {
			told = append(told, sentence)
		}
	}
	return told
}

// notableMemory is the least estimate that tells a reader anything.
const notableMemory = 10_000_000

// leak fills in what leaked tasks cost.
func leak(t Text, kind graph.TaskKind, frames int, growth *Growth) Text {
	t.Growth, t.Memory = growth, int64(t.Tasks)*footprint(kind, frames)
	t.So = "each keeps its stack and all that it refers to in memory"
	if t.Memory >= notableMemory {
		t.So = "their stacks alone hold an estimated " + humanize.Bytes(uint64(t.Memory)) + ", and all that they refer to stays in memory"
	}
	if growth != nil {
		t.So = growth.String() + "; " + t.So
	}
	return t
}

// footprint estimates the bytes that a parked task takes, from the depth of its stack.
func footprint(kind graph.TaskKind, frames int) int64 {
	switch kind {
	case graph.Goroutine:
		// A stack starts at 2 KB and doubles.
		stack := int64(2048)
		for stack < 1024+256*int64(frames) {
			stack *= 2
		}
		return 500 + stack
	case graph.Coroutine:
		return 300 + 60*int64(frames)
	case graph.VirtualThread:
		return 600 + 100*int64(frames)
	}
	return 100_000 // The resident part of a stack that reserves 1 MB, and the JVM's own records.
}

// Ended rewords the title and the consequence of a fault that is over.
func Ended(title string, p progress.Progress, s progress.Stretch) (string, string) {
	when := func(place int) string {
		if at := p.Time(place); !at.IsZero() {
			return at.UTC().Format(time.TimeOnly)
		}
		return fmt.Sprintf("snapshot %d", place+1)
	}
	return "Over now, but at its peak: " + title,
		fmt.Sprintf("it was there from %s, at its peak at %s, and gone by %s (%s tasks); what caused it can do so again",
			when(s.Start), when(s.Peak), when(s.End+1), words.Series(p.Counts))
}

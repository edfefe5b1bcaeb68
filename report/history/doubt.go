package history

import (
	"fmt"
	"slices"
	"time"

	"taskdump/report/internal/threshold"
	"taskdump/report/internal/words"
	"taskdump/report/rules"
)

// A Doubt is why a fault that was not found again may still be there.
type Doubt struct {
	Reason Reason `json:"reason"`
	Text   string `json:"text"` // a clause, such as "the later process was idle"
}

// A Reason is a kind of [Doubt].
type Reason string

// The reasons. [Reason.Outweighs] follows their order.
const (
	Remains    Reason = "remains"     // its tasks are still there, or it is still a hint
	Cut        Reason = "cut"         // the later dumps are damaged
	Missing    Reason = "missing"     // they could not show it, or there are too few or none
	Fresh      Reason = "fresh"       // the later process has not run for long enough
	Idle       Reason = "idle"        // it had no work
	UnknownAge Reason = "unknown-age" // nothing says that it has run for long enough to leak
)

// Outweighs reports whether r is the one to tell, of the two.
func (r Reason) Outweighs(other Reason) bool {
	order := []Reason{Remains, Cut, Missing, Fresh, Idle, UnknownAge, ""}
	return slices.Index(order, r) < slices.Index(order, other)
}

// Doubt judges a later observation that has no finding as severe as s, which is one of then's. It
// returns nil if that shows the fault to be gone from the later process.
func (s *Sighting) Doubt(then, later *Observation) *Doubt {
	return comparison{s, then, later}.doubt()
}

// A comparison is a fault, the process that had it and a process that seems not to.
type comparison struct {
	*Sighting
	then, later *Observation
}

func (c comparison) doubt() *Doubt {
	reason := c.reason()
	if reason == "" {
		return nil
	}
	return &Doubt{reason, c.explain(reason)}
}

// reason is kept apart from the words, since a large fleet asks for it millions of times.
func (c comparison) reason() Reason {
	switch {
	case c.later.Cut:
		return Cut
	case c.later.Activity == nil, c.lacks() != "":
		return Missing
	case c.hinted(), c.Kind == rules.Leak && c.tasksRemain():
		return Remains
	}
	age := c.age()
	if age != Fresh && !c.wasBusy() {
		return Idle
	}
	return age
}

// before is what is known of the process that had the fault.
func (c comparison) before() *Activity {
	if c.then.Activity == nil {
		return &Activity{}
	}
	return c.then.Activity
}

// hinted leaves out hints of another kind, such as where a healthy process spends its time.
func (c comparison) hinted() bool {
	return !c.isHint() && slices.ContainsFunc(c.later.Sightings, func(s Sighting) bool { return s.ID == c.ID && s.Kind == c.Kind })
}

// lacks returns evidence that it would take to find the fault again.
func (c comparison) lacks() Evidence {
	shows := c.later.Activity.Shows
	for _, need := range c.Needs {
		if !slices.Contains(shows, need) {
			return need
		}
	}
	// Poorer dumps do well enough if the tasks have left the site, or if the fault is plain to see.
	if c.Place == "" && c.Proved || c.Place != "" && (c.Kind == rules.Leak || 2*c.later.Places[c.Place] < c.then.Places[c.Place]) {
		return ""
	}
	for _, help := range [...]Evidence{Series, WaitTimes, LockOwners} {
		if slices.Contains(c.before().Shows, help) && !slices.Contains(shows, help) {
			return help
		}
	}
	return ""
}

// tasksRemain reports whether a leak's site has a fair part of the tasks that the leak would have left by now.
func (c comparison) tasksRemain() bool {
	expected := float64(c.then.Places[c.Place])
	if leaked, known := c.expectedLeak(); known {
		expected = min(expected, leaked)
	}
	remaining := c.later.Places[c.Place]
	return remaining >= min(threshold.Few, max(c.Tasks, 1)) && float64(remaining) >= threshold.Minor*expected
}

// expectedLeak returns how many tasks the later process would have lost at least, by its age or by its work.
func (c comparison) expectedLeak() (tasks float64, known bool) {
	was, is := c.before(), c.later.Activity
	age := is.age().Minutes()
	if c.PerMinute > 0 && age > 0 {
		tasks, known = c.PerMinute*age, true
	}
	if (was.UptimeSeconds > 0 || was.age() >= threshold.Long) && age > 0 {
		tasks, known = max(tasks, float64(c.Tasks)*age/was.age().Minutes()), true
	}
	if was.HighestID > 0 && is.HighestID > 0 {
		byWork := float64(c.Tasks) * max(float64(is.HighestID)-startupIDs, 0) / float64(was.HighestID)
		tasks, known = max(tasks, byWork), known || c.countsWork() || byWork >= threshold.LongQueue
	}
	return tasks, known
}

// countsWork reports whether low ids show a young process. A JVM's pools can serve for ever without a new thread.
func (c comparison) countsWork() bool {
	return c.later.Activity.HighestID > 0 && slices.Contains(c.later.Activity.Shows, Goroutines)
}

// age returns Fresh, UnknownAge, or nothing if the later process has had the time to get the fault.
func (c comparison) age() Reason {
	was, is := c.before(), c.later.Activity
	var enough bool
	if leaked, known := c.expectedLeak(); c.Kind == rules.Leak && known {
		enough = leaked >= min(threshold.LongQueue, threshold.Half*float64(max(c.Tasks, 1))) || c.matchesWork()
	} else {
		// A lower bound under a minute is the length of a capture, and says nothing of the process.
		dated := was.UptimeSeconds > 0 || was.age() >= threshold.Long
		enough = is.age() >= settledAge || c.matchesWork() || dated && 2*is.age() >= was.age() ||
			c.Kind != rules.Leak && (is.HighestID >= settledIDs || !dated && is.age() >= threshold.Long || was.HighestID == 0 && is.HighestID > startupIDs)
	}
	switch {
	case enough:
		return ""
	case is.UptimeSeconds > 0 || c.countsWork():
		return Fresh
	case c.Kind == rules.Leak:
		return UnknownAge
	}
	return ""
}

func (c comparison) matchesWork() bool {
	return c.countsWork() && c.before().HighestID > 0 && 2*c.later.Activity.HighestID >= c.before().HighestID
}

// wasBusy reports whether the later process had work that could have brought the fault out.
func (c comparison) wasBusy() bool {
	was, is := c.before(), c.later.Activity
	// These leave their tasks behind, so work that is long done counts too.
	lasting := c.Kind == rules.Leak || c.Kind == rules.Deadlock
	return is.Requests > 0 || is.Started >= threshold.Vast || is.CPUPercent >= busyCPU || was.Requests == 0 && is.Jobs > 0 ||
		slices.Contains(c.Needs, RecordedWaits) && is.RecordedWaits > 0 ||
		lasting && (is.HighestID >= settledIDs || is.CPUSeconds >= settledCPU)
}

func (a *Activity) age() time.Duration {
	return time.Duration(max(a.UptimeSeconds, a.MinUptimeSeconds)) * time.Second
}

func (c comparison) explain(reason Reason) string {
	switch reason {
	case Cut:
		return "the later dumps could not be read whole"
	case Missing:
		if c.later.Activity == nil {
			return "an earlier taskdump analysed the later dumps, and did not note whether the process was fresh or idle"
		}
		return "the later dumps do not show " + string(c.lacks())
	case Remains:
		if c.hinted() {
			return "the later dumps still hint at it"
		}
		return "the later process still has " + words.Count(c.later.Places[c.Place], "task") + " there"
	case Fresh:
		if !c.wasBusy() {
			return c.youth() + ", and was idle"
		}
		return c.youth()
	case Idle:
		if c.before().Requests > 0 {
			return "the later process had no request in flight"
		}
		return "the later process was not seen at work"
	}
	return "the later dumps do not say whether the process has run for long enough to leak"
}

func (c comparison) youth() string {
	was, is := c.before(), c.later.Activity
	switch {
	case is.UptimeSeconds > 0 && was.UptimeSeconds > 0:
		return fmt.Sprintf("the later process had run for only %s, against %s", words.Duration(is.age()), words.Duration(was.age()))
	case is.UptimeSeconds > 0:
		return "the later process had run for only " + words.Duration(is.age())
	case was.HighestID > is.HighestID:
		return fmt.Sprintf("the later process had started only about %s, against %s",
			words.Count(int(is.HighestID), "goroutine"), words.Number(int(was.HighestID)))
	}
	return "the later process had started only about " + words.Count(int(is.HighestID), "goroutine")
}

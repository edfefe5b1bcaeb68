package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"taskdump/report/internal/words"
)

// The words here are shared by text, Markdown and HTML, so that all say the same.

// Heading names a section.
func (c Change) Heading() string {
	if c == Unconfirmed {
		return "Not confirmed"
	}
	return words.Capitalized(string(c))
}

// Meaning says what the faults of a section have in common.
func (c Change) Meaning() string {
	return map[Change]string{
		New: "first seen in the latest dumps, or back", Worse: "larger, more widespread or more severe", Steady: "still there, and no worse",
		Unconfirmed: "not seen lately, but not shown to be fixed", Fixed: "later dumps would have shown it, and do not",
	}[c]
}

// Summary counts the faults by their change.
func (h *History) Summary() string {
	var parts []string
	for _, section := range h.Sections() {
		parts = append(parts, words.Number(len(section.Faults))+" "+strings.ToLower(section.Change.Heading()))
	}
	return strings.Join(parts, ", ")
}

// Figures puts the old size beside the new, as in "80 → 324 tasks per instance".
func (f *Fault) Figures() string {
	now, before := f.Now, f.Before
	switch {
	case now.Instances == 0 && before != nil:
		return "was " + before.size()
	case before == nil:
		return now.size()
	}
	var parts []string
	if before.Tasks+now.Tasks > 0 {
		parts = append(parts, fmt.Sprintf("%s → %s per instance", words.Number(before.Tasks), words.Count(now.Tasks, "task")))
	}
	if before.Instances != now.Instances || before.Of != now.Of || len(parts) == 0 {
		parts = append(parts, before.Share()+" → "+now.Share()+" instances")
	}
	if before.Severity != now.Severity {
		parts = append(parts, before.Severity.String()+" → "+now.Severity.String())
	}
	return strings.Join(parts, ", ") + ", since " + before.Day
}

func (c Count) size() string {
	spread := words.Number(c.Instances) + " of " + words.Count(c.Of, "instance")
	switch {
	case c.Tasks == 0:
		return spread
	case c.Instances == 1:
		return words.Count(c.Tasks, "task") + " on " + spread
	}
	return words.Count(c.Tasks, "task") + " each on " + spread
}

// Share returns "3 of 15".
func (c Count) Share() string { return words.Number(c.Instances) + " of " + words.Number(c.Of) }

// String returns "80 tasks each on 3 of 15 instances", or says why there is no such figure.
func (c Count) String() string {
	switch {
	case c.Unchecked:
		return "not checked"
	case c.Instances == 0:
		return "none"
	}
	return c.size()
}

// ByDay lists the last few days, as in "01-03: 80 on 3 of 3 · 01-04: not checked".
func (f *Fault) ByDay(most int) string {
	var parts []string
	for _, c := range f.Days[max(len(f.Days)-most, 0):] {
		parts = append(parts, c.MonthAndDay()+": "+c.brief())
	}
	return strings.Join(parts, " · ")
}

// On returns the figure of one day, as [Fault.ByDay] gives it.
func (f *Fault) On(day string) string {
	if at := slices.IndexFunc(f.Days, func(c Count) bool { return c.Day == day }); at >= 0 {
		return f.Days[at].brief()
	}
	return "no dump"
}

func (c Count) brief() string {
	switch {
	case c.Tasks > 0 && c.Of == 1:
		return words.Number(c.Tasks)
	case c.Tasks > 0:
		return words.Number(c.Tasks) + " on " + c.Share()
	case c.Instances > 0:
		return "on " + c.Share()
	}
	return c.String()
}

// MonthAndDay returns the date without its year.
func (c Count) MonthAndDay() string {
	_, rest, _ := strings.Cut(c.Day, "-")
	return rest
}

// Since says where the fault began, as in "first seen in v42, on 2027-01-03". It is empty if the dumps do not say.
func (f *Fault) Since() string {
	var parts []string
	if f.FirstRelease != "" {
		parts = append(parts, "in "+f.FirstRelease)
	}
	if !f.FirstSeen.IsZero() {
		parts = append(parts, "on "+f.FirstSeen.UTC().Format(time.DateOnly))
	}
	if len(parts) == 0 {
		return ""
	}
	text := "first seen " + strings.Join(parts, ", ")
	if f.MayBeOlder {
		text += "; it may be older"
	}
	if f.Back {
		text += "; it had gone, and is back"
	}
	return text
}

// Outcome says why a fault is fixed or not confirmed. It is empty for any other.
func (f *Fault) Outcome() string {
	switch {
	case f.Doubt != nil:
		return "last seen on " + f.LastSeen.UTC().Format(time.DateOnly) + "; " + f.Doubt.Text
	case f.Fix == nil:
		return ""
	case f.Fix.Release != "":
		return "gone in " + f.Fix.Release + ", since " + f.Fix.Since.UTC().Format(time.DateOnly)
	}
	return "gone since " + f.Fix.Since.UTC().Format(time.DateOnly)
}

// Where names the function and the service, for a fault that gets a single line.
func (f *Fault) Where() string {
	where := cmp.Or(f.Site.Short(), f.Title)
	if f.Service != "" {
		where += " (" + f.Service + ")"
	}
	return where
}

package dig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/internal/words"
	"taskdump/report/redact"
)

// A Filter chooses the tasks that pass all of its tests. The zero value chooses every task.
//
// A pattern matches text that holds it as it stands, such as "(*Pool).Get", or as a regular expression.
type Filter struct {
	States  []string // any of [States]
	WaitsOn []string // any of [Waits]
	Kinds   []string // any of [Kinds]

	Frames  []string // each must match a frame of the stack or its creator's; see [Rewrites] for the spellings
	Name    string   // a pattern
	Process string   // a pattern
	Labels  []string // "key=value" or "key"; a task must have them all
	IDs     []uint64 // any of these

	MinWait time.Duration
	Finding string // the id of a finding that blames the tasks or holds them up, or the start of it
	NoIdle  bool   // leave out the tasks that wait for work, and the runtime's own
}

// States returns the states of a task.
func States() []string { return names(graph.UnknownState, graph.Blocked) }

// Kinds returns the kinds of task.
func Kinds() []string { return names(graph.Goroutine, graph.PlatformThread) }

// Waits returns what a task can wait on.
func Waits() []string {
	return append(names(graph.UnknownWait, graph.WaitParked), "carrier", "dispatcher", "CPU")
}

func names[T interface {
	~uint8
	fmt.Stringer
}](first, last T) []string {
	var all []string
	for value := first; value <= last; value++ {
		all = append(all, value.String())
	}
	return all
}

// Check returns an error if the filter has a word that no task could have.
func (f *Filter) Check() error {
	for _, test := range [...]struct {
		what         string
		given, known []string
	}{{"state", f.States, States()}, {"wait", f.WaitsOn, Waits()}, {"kind of task", f.Kinds, Kinds()}} {
		for _, word := range test.given {
			if !slices.ContainsFunc(test.known, func(known string) bool { return among([]string{word}, known) }) {
				return fmt.Errorf("%q is no %s; choose from %s", word, test.what, strings.Join(test.known, ", "))
			}
		}
	}
	return nil
}

// among reports whether word is one of those given, or none is given. A hyphen stands for a space.
func among(given []string, word string) bool {
	return len(given) == 0 || slices.ContainsFunc(given, func(g string) bool {
		return strings.EqualFold(strings.ReplaceAll(g, "-", " "), word)
	})
}

// looksAtTasks reports whether the filter can tell apart the tasks of one stack, labels aside.
func (f *Filter) looksAtTasks() bool { return f.Name != "" || len(f.IDs) > 0 || f.MinWait > 0 }

type pattern struct {
	text       string
	expression *regexp.Regexp // nil unless text is one, and means more than itself
}

func newPattern(text string) pattern {
	p := pattern{text: text}
	if regexp.QuoteMeta(text) != text {
		p.expression, _ = regexp.Compile(text)
	}
	return p
}

// namePattern keeps the stand-in name-1 from matching name-12.
func namePattern(text string, redacted bool) pattern {
	if redacted && redact.IsStandIn(text) {
		return newPattern(text + `\b`)
	}
	return newPattern(text)
}

func (p pattern) matches(text string) bool {
	return strings.Contains(text, p.text) || p.expression != nil && p.expression.MatchString(text)
}

// hasLabels reports whether a label set, "key=value, key=value", has all that are wanted.
func hasLabels(set string, wanted []string) bool {
	set = ", " + set + ", "
	for _, label := range wanted {
		end := "="
		if strings.Contains(label, "=") {
			end = ", "
		}
		if !strings.Contains(set, ", "+label+end) {
			return false
		}
	}
	return true
}

// finding returns the one finding whose id begins with the filter's, or nil if the filter names none.
func (f *Filter) finding(r *report.Report) (*report.Finding, error) {
	if f.Finding == "" {
		return nil, nil
	}
	var found *report.Finding
	var ids []string
	for i := range r.Findings {
		if ids = append(ids, r.Findings[i].ID); !strings.HasPrefix(r.Findings[i].ID, f.Finding) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("the ids of several findings begin with %q", f.Finding)
		}
		found = &r.Findings[i]
	}
	switch {
	case found != nil:
		return found, nil
	case len(ids) == 0:
		return nil, fmt.Errorf("no finding has the id %q; these inputs have no findings", f.Finding)
	}
	return nil, fmt.Errorf("no finding has the id %q; these inputs have %s", f.Finding, words.List(ids, 10))
}

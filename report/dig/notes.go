package dig

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/internal/words"
)

// notes says what the query asks that the inputs cannot show, so that no match is not taken for no such task.
func (s *search) notes(r *report.Report) []string {
	if len(s.processes) == 0 {
		all := make([]string, len(r.Processes))
		for i := range r.Processes {
			all[i] = r.Processes[i].Name
		}
		return []string{fmt.Sprintf("No process's name matches; there %s %s.", words.Verb(len(all), "is", "are"), words.List(all, 5))}
	}
	var n notebook
	if s.Recorded {
		s.noteRecorded(&n)
	} else {
		s.noteTasks(&n, r)
	}
	if s.finding != nil && s.listing.Matched == 0 && !s.any(s.namesTasks) {
		n.say(true, "The finding is not tied to single stacks in these inputs.")
		n.say(s.finding.Site.Function != "", "To see what is at its site, filter by the frame "+s.finding.Site.Function+".")
	}
	for _, text := range append([]string{s.Name}, s.Frames...) {
		_, err := regexp.Compile(text)
		n.say(err != nil && s.listing.Matched == 0, fmt.Sprintf("%q is no regular expression, so it was looked for only as it stands.", text))
	}
	return n
}

func (s *search) namesTasks(p *report.Process) bool {
	return slices.ContainsFunc(p.Detail.Stacks, func(stack report.Stack) bool { return s.involves(&stack) })
}

type notebook []string

func (n *notebook) say(when bool, note string) {
	if when {
		*n = append(*n, note)
	}
}

// noteLack names the processes with a snapshot, or with recorded waits if those are listed, that lack something.
func (s *search) noteLack(n *notebook, asked bool, lack, remedy string, has func(*report.Process) bool) {
	if !asked {
		return
	}
	var lacking []string
	for _, p := range s.processes {
		if (s.Recorded && hasRecorded(p) || !s.Recorded && hasSnapshot(p)) && !has(p) {
			lacking = append(lacking, p.Name)
		}
	}
	where := "these inputs"
	if len(lacking) < len(s.processes) {
		where = words.List(lacking, 3)
	}
	n.say(len(lacking) > 0, fmt.Sprintf("There are no %s in %s. %s", lack, where, remedy))
}

func (s *search) noteRecorded(n *notebook) {
	n.say(!s.any(hasRecorded), "There are no recorded waits in these inputs. They come from a flight recording, a trace, or a block or mutex profile.")
	n.say(s.any(hasRecorded) && !s.any(hasSnapshot), "These inputs hold no dump of tasks, so the waits that they recorded are listed. A wait that never ended is not among them.")
	n.say(s.Each || s.asksWhoWaited(), "Recorded waits are summed by stack, and have no single tasks, kinds, names or labels.")
	s.noteLack(n, s.MinWait > 0 || s.ByWait, "lengths of single waits", "A block or mutex profile gives only sums.", func(p *report.Process) bool {
		return slices.ContainsFunc(p.Detail.Recorded, func(w report.RecordedWait) bool { return w.Max > 0 })
	})
}

func (s *search) noteTasks(n *notebook, r *report.Report) {
	n.say(!s.any(hasSnapshot), "These inputs hold neither a dump of tasks nor recorded waits.")
	n.say(s.any(hasSnapshot) && s.any(func(p *report.Process) bool { return !hasSnapshot(p) }), "Processes with only a recording are left out; --recorded lists their waits.")
	s.noteLack(n, s.Each || len(s.IDs) > 0, "single tasks", "A profile only counts them; goroutine?debug=2 lists them.", func(p *report.Process) bool {
		return p.Detail.Tasks.Len() > 0 || p.Tasks == 0
	})
	s.noteLack(n, s.MinWait > 0 || s.ByWait, "wait times", "Go gives them in a traceback (goroutine?debug=2), from one minute up; profiles and JVM dumps have none. taskdump diff shows which tasks stayed.", hasWaits)
	s.noteLack(n, s.Name != "", "task names", "Goroutines have only labels, and virtual threads and coroutines have a name only if the program gives one.", hasNames)
	s.noteLack(n, len(s.Labels) > 0, "labels", "Go gives them in a goroutine profile (debug=0 or 1), and in a traceback with GODEBUG=tracebacklabels=1.", func(p *report.Process) bool {
		return isGo(p) && hasNames(p) || slices.ContainsFunc(p.Detail.Stacks, func(stack report.Stack) bool { return len(stack.Labels) > 0 })
	})
	n.say(s.MinWait > 0 && s.MinWait < time.Minute && s.any(func(p *report.Process) bool { return isGo(p) && hasWaits(p) }),
		"A Go traceback gives waits in whole minutes, so tasks that have waited under a minute do not match.")
	n.say(r.Redacted && (s.Name != "" || len(s.Labels) > 0), "Names and labels are redacted before they are matched; give a stand-in as the name, or do not redact.")
	n.say(s.unnamed, "The profile counts labels but does not say which tasks have them, so some tasks are not named, and with a second filter a count is an upper limit.")
	if s.listing.Matched > 0 {
		return
	}
	n.say(s.any(hasRecorded), "These inputs also have recorded waits; --recorded lists them.")
	s.noteLack(n, len(s.States)+len(s.WaitsOn) > 0, "states for some tasks", "They are listed as unknown.", func(p *report.Process) bool { return p.States.Unknown == 0 })
	for _, p := range s.processes {
		for _, gap := range p.NotChecked {
			// The gaps that matter here are whole kinds of task that the dump leaves out.
			if note := "Not in these inputs: " + gap.What + ". Add: " + gap.Command; !slices.Contains(*n, note) {
				n.say(slices.ContainsFunc([]string{"threads", "coroutines", "goroutines"}, func(kind string) bool { return strings.Contains(gap.What, kind) }), note)
			}
		}
	}
}

func isGo(p *report.Process) bool { return strings.HasPrefix(p.Runtime, "Go") }

func hasWaits(p *report.Process) bool {
	return slices.ContainsFunc(p.Groups, func(g report.Group) bool { return g.MaxWaitSeconds > 0 })
}

func hasNames(p *report.Process) bool {
	t := &p.Detail.Tasks
	return slices.ContainsFunc(t.Stems, func(stem string) bool { return stem != "" }) || slices.ContainsFunc(t.Serial, func(serial int32) bool { return serial >= 0 })
}

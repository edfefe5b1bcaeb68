package dig

import (
	"fmt"
	"path"
	"slices"
	"time"

	"taskdump/identity"
	"taskdump/report"
	"taskdump/report/internal/words"
)

// follow finds the processes that both reports show, and tells of the tasks that have the same
// stack in both. It returns the number of those processes.
func follow(before, after *report.Report, vouched bool, n *notebook, stayed func(groupKey, stay)) int {
	alarming := map[string]bool{}
	for i := range after.Findings {
		alarming[after.Findings[i].ID] = after.Findings[i].Severity >= report.Warning
	}
	followed, reason := 0, "no process has the same name on both sides"
	for _, pair := range pairs(before, after) {
		if why := pair.whyApart(vouched); why != "" {
			reason = why
			continue
		}
		followed++
		p := pair.after
		for i, stay := range pair.stays() {
			stack := &p.Detail.Stacks[i]
			g := &p.Groups[stack.Group]
			alarms := func(id string) bool { return alarming[id] }
			stay.blamed = slices.ContainsFunc(stack.CauseOf, alarms)
			stay.blocked = g.State == "blocked" && !g.Idle || slices.ContainsFunc(stack.VictimOf, alarms)
			if stay.tasks > 0 {
				stayed(keyOf(p, g), stay)
			}
		}
	}
	n.say(followed == 0, "Single tasks are not followed: "+reason+".")
	n.say(followed > 0 && followed < len(after.Processes), fmt.Sprintf("Single tasks are followed in only %s of %s.",
		words.Number(followed), words.Count(len(after.Processes), "process")))
	return followed
}

// A pair is two sights of what may be one process.
type pair struct {
	before, after *report.Process
	earlier       []int32 // for each later task, the earlier one with its id, or -1
}

// pairs goes by the last part of a name, as in monday/pod-1 and tuesday/pod-1, unless there is no choice.
func pairs(before, after *report.Report) []*pair {
	if len(before.Processes) == 1 && len(after.Processes) == 1 {
		return []*pair{{before: &before.Processes[0], after: &after.Processes[0]}}
	}
	byName := map[string]*report.Process{}
	for i := range before.Processes {
		byName[path.Base(before.Processes[i].Name)] = &before.Processes[i]
	}
	var all []*pair
	for i := range after.Processes {
		if p := &after.Processes[i]; byName[path.Base(p.Name)] != nil {
			all = append(all, &pair{before: byName[path.Base(p.Name)], after: p})
		}
	}
	return all
}

// whyApart says why the tasks cannot be followed. It is empty if they share ids, nothing shows
// that those come from two runs, and the dumps or the user vouch that they come from one.
func (p *pair) whyApart(vouched bool) string {
	a, b := p.before, p.after
	switch {
	case a.Detail == nil || b.Detail == nil:
		return "a saved report does not list them"
	case a.Detail.Fingerprint == nil || b.Detail.Fingerprint == nil:
		return "a stored report cannot show that they are of one process"
	}
	order := identity.TakenFirst
	if takenAt(b).Before(takenAt(a)) && !takenAt(b).IsZero() {
		order = identity.Unordered
	}
	was, is := a.Detail.Fingerprint, b.Detail.Fingerprint
	switch conflict := was.Conflict(is, order); {
	case conflict != "":
		return string(conflict) + ", so these are two processes"
	case a.Detail.Tasks.Len() == 0 || b.Detail.Tasks.Len() == 0:
		return "a profile only counts them"
	case p.link() == 0:
		return "no task id is on both sides"
	case !vouched && was.Similarity(is).Strength == identity.Unproved:
		return "nothing shows that this is one process, and not two replicas or runs; if it is, add --same-process"
	}
	return ""
}

func takenAt(p *report.Process) time.Time {
	if len(p.Snapshots) == 0 {
		return time.Time{}
	}
	return p.Snapshots[len(p.Snapshots)-1].Time
}

// Coroutines and threads number themselves apart.
type taskKey struct {
	id        uint64
	coroutine bool
}

func taskOf(p *report.Process, i int) taskKey {
	stack := &p.Detail.Stacks[p.Detail.Tasks.Stack[i]]
	return taskKey{p.Detail.Tasks.ID[i], p.Groups[stack.Group].Kind == "coroutine"}
}

// link matches tasks by id, and returns how many are on both sides.
func (p *pair) link() (shared int) {
	was, is := &p.before.Detail.Tasks, &p.after.Detail.Tasks
	byID := make(map[taskKey]int32, was.Len())
	for i, id := range was.ID {
		if id != 0 {
			byID[taskOf(p.before, i)] = int32(i)
		}
	}
	p.earlier = make([]int32, is.Len())
	for i := range is.ID {
		p.earlier[i] = -1
		if old, ok := byID[taskOf(p.after, i)]; ok {
			p.earlier[i] = old
			shared++
		}
	}
	return shared
}

// A stay is the tasks that have the same stack in both dumps. So do workers that are at rest between
// jobs, and the end of a queue that moves; it takes more to call them stuck.
type stay struct {
	tasks    int
	blamed   bool // by a finding
	blocked  bool // they are blocked, or wait for a finding's cause
	waitedOn bool // their wait times show that some have not run in between
}

func (s stay) add(other stay) stay {
	return stay{s.tasks + other.tasks, s.blamed || other.blamed, s.blocked || other.blocked, s.waitedOn || other.waitedOn}
}

// stuck is given how many tasks the group had before.
func (s stay) stuck(before int) bool {
	return s.blamed || s.blocked && (s.waitedOn || 10*s.tasks >= 9*before)
}

// stays counts, for each later stack, the tasks that had the same one before and have not been seen to wake.
func (p *pair) stays() []stay {
	was, is := p.before.Detail, p.after.Detail
	stays := make([]stay, len(is.Stacks))
	same := map[[2]int32]bool{}
	for i, old := range p.earlier {
		if old < 0 || is.Tasks.WaitSeconds[i] < was.Tasks.WaitSeconds[old] {
			continue
		}
		stacks := [2]int32{was.Tasks.Stack[old], is.Tasks.Stack[i]}
		if _, known := same[stacks]; !known {
			same[stacks] = p.sameStack(&was.Stacks[stacks[0]], &is.Stacks[stacks[1]])
		}
		if s := &stays[stacks[1]]; same[stacks] {
			s.tasks++
			s.waitedOn = s.waitedOn || is.Tasks.WaitSeconds[i] > was.Tasks.WaitSeconds[old]
		}
	}
	return stays
}

// sameStack goes by the application's frames and the wait, since formats differ in the plumbing that they hide.
func (p *pair) sameStack(was, is *report.Stack) bool {
	a, b := &p.before.Groups[was.Group], &p.after.Groups[is.Group]
	return keyOf(p.before, a) == keyOf(p.after, b) && slices.Equal(ownFrames(p.before, was), ownFrames(p.after, is))
}

func ownFrames(p *report.Process, stack *report.Stack) []report.Frame {
	var own []report.Frame
	for _, i := range stack.Frames {
		if frame := p.Detail.Frames[i]; frame.Application && frame.Line > 0 {
			own = append(own, frame.Frame)
		}
	}
	return own
}

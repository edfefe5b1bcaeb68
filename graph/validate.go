package graph

import (
	"errors"
	"fmt"
)

// Validate reports the first broken invariant: an id out of range, an empty or repeated group, or
// counts that disagree with the tasks. Whatever the parsers return passes, however bad their input.
func (p *Process) Validate() error {
	if p.Symbols == nil {
		return errors.New("process has no symbols")
	}
	for i, snapshot := range p.Snapshots {
		if err := snapshot.validate(p.Symbols); err != nil {
			return fmt.Errorf("snapshot %d: %w", i, err)
		}
	}
	for i, recording := range p.Recordings {
		if err := recording.validate(p.Symbols); err != nil {
			return fmt.Errorf("recording %d: %w", i, err)
		}
	}
	return nil
}

func (s *Snapshot) validate(symbols *Symbols) error {
	listed := make([]int, len(s.Groups))
	for i, task := range s.Tasks {
		if int(task.Group) >= len(s.Groups) || task.Pool != 0 && int(task.Pool) >= len(s.Pools) ||
			!symbols.knows(task.Name.Stem, 0) {
			return fmt.Errorf("task %d has an id out of range", i)
		}
		listed[task.Group]++
	}
	seen := make(map[Shape]bool, len(s.Groups))
	for i, group := range s.Groups {
		switch {
		case !symbols.knows(group.Object, 0, group.Stack, group.Creator, group.Origin):
			return fmt.Errorf("group %d has an id out of range", i)
		case seen[group.Shape]:
			return fmt.Errorf("group %d repeats a shape", i)
		case group.Count <= 0 || group.Count < listed[i]:
			return fmt.Errorf("group %d counts %d tasks and lists %d", i, group.Count, listed[i])
		}
		seen[group.Shape] = true
	}
	for i, holding := range s.Holdings {
		if int(holding.Task) >= len(s.Tasks) || !symbols.knows(holding.Class, holding.Frame) {
			return fmt.Errorf("holding %d has an id out of range", i)
		}
	}
	for receiver := range s.Receivers.All() {
		if int(receiver.Task) >= len(s.Tasks) || !symbols.knows(0, receiver.Frame) {
			return fmt.Errorf("a receiver of task %d has an id out of range", receiver.Task)
		}
	}
	for i, labelled := range s.Labels {
		if int(labelled.Group) >= len(s.Groups) || !symbols.knows(labelled.Labels, 0) {
			return fmt.Errorf("label set %d has an id out of range", i)
		}
	}
	return s.Targets.validate(symbols, len(s.Tasks))
}

func (r *Recording) validate(symbols *Symbols) error {
	for i := range r.Waits {
		if w := &r.Waits[i]; !symbols.knows(w.Object, w.Holder, w.Stack, w.Waker) || !symbols.knows(w.Peer, 0) {
			return fmt.Errorf("wait %d has an id out of range", i)
		}
	}
	for i, l := range r.Lifetimes {
		if !symbols.knows(l.Name, 0, l.Creator, l.Stack) {
			return fmt.Errorf("lifetime %d has an id out of range", i)
		}
	}
	for i, snapshot := range r.Snapshots {
		if err := snapshot.validate(symbols); err != nil {
			return fmt.Errorf("snapshot %d: %w", i, err)
		}
	}
	return nil
}

func (s *Symbols) knows(text StringID, frame FrameID, stacks ...StackID) bool {
	for _, stack := range stacks {
		if int(stack) >= s.Stacks() {
			return false
		}
	}
	return int(text) < s.Strings() && int(frame) < s.Frames()
}

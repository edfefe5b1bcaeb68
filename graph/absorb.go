package graph

import "cmp"

// Absorb moves the snapshots and recordings of other to the end of p's, and fills in what p does
// not know of its runtime. other then shares those, and p's symbols.
func (p *Process) Absorb(other *Process) {
	if other.Symbols != p.Symbols {
		ids := newTranslation(other.Symbols, p.Symbols)
		for _, snapshot := range other.Snapshots {
			ids.snapshot(snapshot)
		}
		for _, recording := range other.Recordings {
			ids.recording(recording)
		}
		other.Symbols = p.Symbols
	}
	p.Snapshots = append(p.Snapshots, other.Snapshots...)
	p.Recordings = append(p.Recordings, other.Recordings...)
	p.Crash = cmp.Or(other.Crash, p.Crash)
	p.Scheduler = cmp.Or(other.Scheduler, p.Scheduler)
	p.Runtime = Runtime{
		Family:  cmp.Or(p.Runtime.Family, other.Runtime.Family),
		Version: cmp.Or(p.Runtime.Version, other.Runtime.Version),
		Major:   cmp.Or(p.Runtime.Major, other.Runtime.Major),
		PID:     cmp.Or(p.Runtime.PID, other.Runtime.PID),
		Release: cmp.Or(p.Runtime.Release, other.Runtime.Release),
	}
}

// A translation maps the ids of one symbol table to those of another.
type translation struct {
	strings []StringID
	frames  []FrameID
	stacks  []StackID
}

func newTranslation(from, to *Symbols) *translation {
	t := &translation{
		strings: make([]StringID, from.Strings()),
		frames:  make([]FrameID, from.Frames()),
		stacks:  make([]StackID, from.Stacks()),
	}
	for id, text := range from.strings {
		t.strings[id] = to.InternString(text)
	}
	for id, frame := range from.frames {
		t.frames[id] = to.InternFrame(t.strings[frame.function], t.strings[frame.file], int(frame.line))
	}
	var frames []FrameID
	for id := range t.stacks {
		frames = frames[:0]
		for _, frame := range from.Stack(StackID(id)) {
			frames = append(frames, t.frames[frame])
		}
		t.stacks[id] = to.InternStack(frames)
	}
	return t
}

func (t *translation) snapshot(s *Snapshot) {
	for i := range s.Groups {
		g := &s.Groups[i]
		g.Stack, g.Creator, g.Origin = t.stacks[g.Stack], t.stacks[g.Creator], t.stacks[g.Origin]
		g.Object = t.strings[g.Object]
	}
	for i := range s.Tasks {
		s.Tasks[i].Name.Stem = t.strings[s.Tasks[i].Name.Stem]
	}
	for i := range s.Pools {
		s.Pools[i].Class = t.strings[s.Pools[i].Class]
	}
	for i := range s.Holdings {
		h := &s.Holdings[i]
		h.Class, h.Frame = t.strings[h.Class], t.frames[h.Frame]
	}
	var receivers Receivers
	receivers.AddChanged(&s.Receivers, func(r *Receiver) bool {
		r.Frame = t.frames[r.Frame]
		return true
	})
	s.Receivers = receivers
	for i := range s.Labels {
		s.Labels[i].Labels = t.strings[s.Labels[i].Labels]
	}
	t.targets(s.Targets)
}

func (t *translation) recording(r *Recording) {
	for i := range r.Waits {
		w := &r.Waits[i]
		w.Stack, w.Waker = t.stacks[w.Stack], t.stacks[w.Waker]
		w.Holder, w.Object, w.Peer = t.frames[w.Holder], t.strings[w.Object], t.strings[w.Peer]
	}
	for i := range r.Lifetimes {
		l := &r.Lifetimes[i]
		l.Name, l.Creator, l.Stack = t.strings[l.Name], t.stacks[l.Creator], t.stacks[l.Stack]
	}
	for _, snapshot := range r.Snapshots {
		t.snapshot(snapshot)
	}
}

package report

import (
	"cmp"
	"slices"
	"time"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/redact"
)

// A detailer fills in the [Detail] of one process.
type detailer struct {
	*analysis
	result     *Detail
	frameIndex map[graph.FrameID]int
	groupIndex map[*cohort.Cohort]int
}

func (a *analysis) detail(causes []identified) *Detail {
	d := detailer{analysis: a, frameIndex: map[graph.FrameID]int{}, groupIndex: map[*cohort.Cohort]int{}}
	d.result = &Detail{Frames: []DetailFrame{}, Stacks: []Stack{}, Edges: []Edge{}, Recorded: []RecordedWait{}, Pins: []PinTimeline{}}
	for i, set := range a.groupSets() {
		for _, c := range set {
			d.groupIndex[c] = i
		}
	}
	d.addTasks(d.addStacks(causes))
	d.result.Fingerprint = identity.NewFingerprint(a.Process.Process, a.Now, "")
	d.result.Edges = append(d.result.Edges, d.edges(causes)...)
	for _, recording := range a.Windows() {
		d.addRecording(recording)
	}
	slices.SortStableFunc(d.result.Recorded, func(a, b RecordedWait) int { return cmp.Compare(b.Total, a.Total) })
	return d.result
}

func (d *detailer) frames(stack graph.StackID) []int {
	frames := d.Symbols.Stack(stack)
	indexes := make([]int, len(frames))
	for i, frame := range frames {
		index, ok := d.frameIndex[frame]
		if !ok {
			index, d.frameIndex[frame] = len(d.result.Frames), len(d.result.Frames)
			d.result.Frames = append(d.result.Frames, DetailFrame{d.frame(d.Frame(frame)), d.Frame(frame).InApp()})
		}
		indexes[i] = index
	}
	return indexes
}

// addStacks returns the place in Stacks of each of the graph's groups.
func (d *detailer) addStacks(causes []identified) map[graph.GroupID]int32 {
	var order []graph.GroupID
	for id := range d.Now.Groups {
		if _, shown := d.groupIndex[d.OfGroup(graph.GroupID(id))]; shown {
			order = append(order, graph.GroupID(id))
		}
	}
	slices.SortStableFunc(order, func(a, b graph.GroupID) int {
		return cmp.Or(d.groupIndex[d.OfGroup(a)]-d.groupIndex[d.OfGroup(b)], d.Now.Groups[b].Count-d.Now.Groups[a].Count)
	})
	blamed, heldUp := involvement(causes)
	places := make(map[graph.GroupID]int32, len(order))
	for i, id := range order {
		g, c := &d.Now.Groups[id], d.OfGroup(id)
		places[id] = int32(i)
		d.result.Stacks = append(d.result.Stacks, Stack{
			Group: d.groupIndex[c], Tasks: g.Count, Frames: d.frames(g.Stack), Creator: d.frames(g.Creator),
			Object: d.Symbols.String(g.Object), Marks: marks(g.Flags), MinWaitSeconds: int(g.MinAge), MaxWaitSeconds: int(g.MaxAge),
			CauseOf: blamed[c], VictimOf: heldUp[c],
		})
	}
	for _, labelled := range d.Now.Labels {
		if place, ok := places[labelled.Group]; ok {
			stack := &d.result.Stacks[place]
			stack.Labels = append(stack.Labels, Labels{d.Quote(redact.Labels, d.Symbols.String(labelled.Labels)), labelled.Count})
		}
	}
	return places
}

func marks(flags graph.Flags) []string {
	var set []string
	for _, mark := range [...]struct {
		flag graph.Flags
		name string
	}{{graph.Leaked, "leaked"}, {graph.Cancelling, "cancelling"}, {graph.Faulting, "faulting"}, {graph.Truncated, "truncated"}, {graph.Estimated, "estimated"}} {
		if flags.Has(mark.flag) {
			set = append(set, mark.name)
		}
	}
	return set
}

// involvement returns, for each cohort, the findings that blame it and those that hold it up.
func involvement(causes []identified) (blamed, heldUp map[*cohort.Cohort][]string) {
	blamed, heldUp = map[*cohort.Cohort][]string{}, map[*cohort.Cohort][]string{}
	for _, f := range causes {
		for _, c := range f.Cause {
			blamed[c] = append(blamed[c], f.id)
		}
		for _, c := range f.Victims() {
			heldUp[c] = append(heldUp[c], f.id)
		}
	}
	return blamed, heldUp
}

func (d *detailer) addTasks(places map[graph.GroupID]int32) {
	count := len(d.Now.Tasks)
	t := Tasks{
		ID: make([]uint64, 0, count), Parent: make([]uint64, 0, count), Stack: make([]int32, 0, count),
		WaitSeconds: make([]uint32, 0, count), Stem: make([]int32, 0, count), Serial: make([]int32, 0, count), Stems: []string{},
		Targets: map[int]string{},
	}
	stems := map[string]int32{}
	for i, task := range d.Now.Tasks {
		place, shown := places[task.Group]
		if !shown {
			continue
		}
		if target := d.TargetOf(graph.TaskIndex(i)); target != "" {
			t.Targets[t.Len()] = target
		}
		stem, serial := d.QuoteName(task)
		index, ok := stems[stem]
		if !ok {
			index, stems[stem] = int32(len(t.Stems)), int32(len(t.Stems))
			t.Stems = append(t.Stems, stem)
		}
		t.ID, t.Parent, t.Stack = append(t.ID, uint64(task.ID)), append(t.Parent, uint64(task.Parent)), append(t.Stack, place)
		t.WaitSeconds, t.Stem, t.Serial = append(t.WaitSeconds, uint32(task.Age)), append(t.Stem, index), append(t.Serial, int32(serial))
	}
	d.result.Tasks = t
}

func (d *detailer) addRecording(r *graph.Recording) {
	var pins graph.Timeline
	for i := range r.Waits {
		w := &r.Waits[i]
		state := graph.Shape{Wait: w.Wait}.State()
		if w.Event == graph.EventPinned {
			state = graph.Blocked
			pins.Merge(w.Timeline)
		}
		d.result.Recorded = append(d.result.Recorded, RecordedWait{
			Event: w.Event.String(), State: state.String(), WaitsOn: w.Wait.String(),
			Frames: d.frames(w.Stack), Site: d.optionalFrame(d.Stack(w.Stack).Site),
			Count: w.Count, Total: w.Total, Max: w.Max,
		})
	}
	if len(pins.Busy) == 0 {
		return
	}
	// The timeline spans the whole recording, so that the quiet stretches show too.
	if !r.Start.IsZero() {
		pins.Cover(r.Start, r.Start.Add(r.Window))
	}
	timeline := PinTimeline{Start: time.Unix(0, pins.First*int64(pins.Width)).UTC(), Step: pins.Width, Carriers: r.Carriers}
	for _, busy := range pins.Busy {
		timeline.Pinned = append(timeline.Pinned, round(float64(busy)/float64(pins.Width)))
	}
	d.result.Pins = append(d.result.Pins, timeline)
}

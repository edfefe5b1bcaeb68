// Package detail fills in what a page or a listing needs beyond the findings: whole stacks, single tasks,
// recorded waits, and the pictures of who waits for whom.
package detail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/model"
	"taskdump/report/internal/wording"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// A detailer fills in the detail of one process.
type detailer struct {
	*wording.Writer
	result     *model.Detail
	frameIndex map[graph.FrameID]int
	groupIndex map[*cohort.Cohort]int
	stacksOf   map[*cohort.Cohort][]int // in Stacks
}

// Of returns the detail of w's process, given the cohorts of each of its groups.
func Of(w *wording.Writer, groups []cohort.Set, causes []fault.Identified) *model.Detail {
	d := detailer{
		Writer: w, frameIndex: map[graph.FrameID]int{},
		groupIndex: make(map[*cohort.Cohort]int, len(w.Cohorts)), stacksOf: make(map[*cohort.Cohort][]int, len(w.Cohorts)),
	}
	d.result = &model.Detail{Frames: []model.DetailFrame{}, Stacks: []model.Stack{}, Edges: []model.Edge{}, Recorded: []model.RecordedWait{}, Pins: []model.PinTimeline{}}
	for i, set := range groups {
		for _, c := range set {
			d.groupIndex[c] = i
		}
	}
	if d.addTasks(nil); len(groups) > 0 {
		d.addTasks(d.addStacks(groups, d.blame(causes)))
		d.addThreads()
		d.addCounted()
		d.result.Graphs = d.waitGraphs(causes)
	}
	d.result.Fingerprint = identity.NewFingerprint(w.Process.Process, w.Now, "")
	evidence := recordedEvidenceOf(causes)
	for _, recording := range w.Windows() {
		d.addRecording(recording, evidence)
	}
	slices.SortStableFunc(d.result.Recorded, func(a, b model.RecordedWait) int { return cmp.Compare(b.Total, a.Total) })
	return d.result
}

func (d *detailer) frames(stack graph.StackID) []int {
	frames := d.Symbols.Stack(stack)
	indexes := make([]int, len(frames))
	for i, frame := range frames {
		index, ok := d.frameIndex[frame]
		if !ok {
			index, d.frameIndex[frame] = len(d.result.Frames), len(d.result.Frames)
			d.result.Frames = append(d.result.Frames, model.DetailFrame{Frame: d.QuoteFrame(d.Frame(frame)), Application: d.Frame(frame).InApp()})
		}
		indexes[i] = index
	}
	return indexes
}

// A stackKey tells apart the tasks of one of the graph's groups that must not share a [model.Stack].
type stackKey struct {
	group    graph.GroupID
	state    graph.RuntimeState
	singling string // the ids of the findings that blame these tasks, and not their whole cohort
}

type stackPart struct {
	stackKey
	place          int32 // before the parts are sorted
	count          int
	minAge, maxAge graph.Seconds
}

// splitGroups returns the parts of the graph's groups, and the part of each task.
func (d *detailer) splitGroups(b *blame) (parts []stackPart, partOf []int32) {
	// Nearly every group stays whole, so its first part has its own index, and only the others are looked up.
	parts, partOf = make([]stackPart, len(d.Now.Groups)), make([]int32, len(d.Now.Tasks))
	others, listed := map[stackKey]int32{}, make([]int, len(d.Now.Groups))
	add := func(key stackKey, count int, minAge, maxAge graph.Seconds) int32 {
		place := int32(key.group)
		if first := &parts[place]; first.count > 0 && first.stackKey != key {
			if place = others[key]; place == 0 {
				place, others[key], parts = int32(len(parts)), int32(len(parts)), append(parts, stackPart{})
			}
		}
		part := &parts[place]
		if part.count == 0 {
			*part = stackPart{stackKey: key, place: place, minAge: minAge}
		}
		part.count, part.minAge, part.maxAge = part.count+count, min(part.minAge, minAge), max(part.maxAge, maxAge)
		return place
	}
	for i, task := range d.Now.Tasks {
		listed[task.Group]++
		partOf[i] = add(stackKey{task.Group, task.RuntimeState, strings.Join(b.singled[graph.TaskIndex(i)], " ")}, 1, task.Age, task.Age)
	}
	for id, g := range d.Now.Groups {
		if g.Count > listed[id] {
			add(stackKey{group: graph.GroupID(id), state: parts[id].state}, g.Count-listed[id], g.MinAge, g.MaxAge)
		}
	}
	return parts, partOf
}

// addStacks returns the place in Stacks of each task.
func (d *detailer) addStacks(groups []cohort.Set, b *blame) []int32 {
	parts, stackOf := d.splitGroups(b)
	places := make([]int32, len(parts))
	parts = slices.DeleteFunc(parts, func(part stackPart) bool { return part.count == 0 })
	slices.SortStableFunc(parts, func(a, b stackPart) int {
		return cmp.Or(d.groupIndex[d.OfGroup(a.group)]-d.groupIndex[d.OfGroup(b.group)], b.count-a.count)
	})
	d.result.Stacks = make([]model.Stack, len(parts))
	for i, part := range parts {
		g, c := &d.Now.Groups[part.group], d.OfGroup(part.group)
		places[part.place], d.stacksOf[c] = int32(i), append(d.stacksOf[c], i)
		stack := &d.result.Stacks[i]
		*stack = model.Stack{
			Group: d.groupIndex[c], Tasks: part.count, Frames: d.frames(g.Stack), Creator: d.frames(g.Creator),
			RuntimeState: cmp.Or(part.state, g.UsualRuntimeState()).String(), Object: d.Symbols.String(g.Object), Marks: marks(g.Flags),
			MinWaitSeconds: int(part.minAge), MaxWaitSeconds: int(part.maxAge),
		}
		stack.CauseOf, stack.VictimOf = b.roles(c, strings.Fields(part.singling))
		if g.Origin != 0 {
			stack.Origin = d.frames(g.Origin)
		}
		// A cohort is the least that can be followed through a series.
		if len(d.Moments) > 1 && part.count == c.Count && len(groups[stack.Group]) > 1 {
			if trend := d.Counts(cohort.Set{c}); trend.Points() > 1 {
				stack.Counts = trend.Counts
			}
		}
	}
	for _, labelled := range d.Now.Labels {
		stack := &d.result.Stacks[places[labelled.Group]]
		stack.Labels = append(stack.Labels, model.Labels{Text: d.Quote(redact.Labels, d.Symbols.String(labelled.Labels)), Tasks: labelled.Count})
	}
	for task, part := range stackOf {
		stackOf[task] = places[part]
	}
	return stackOf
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

// addTasks lists the tasks of Now under the indexes that they have there.
func (d *detailer) addTasks(stackOf []int32) {
	count := len(stackOf)
	t := model.Tasks{
		ID: make([]uint64, count), Parent: make([]uint64, count), Stack: append([]int32{}, stackOf...),
		WaitSeconds: make([]uint32, count), Stem: make([]int32, count), Serial: make([]int32, count), Stems: []string{},
		Targets: map[int]string{},
	}
	stems := map[string]int32{}
	for i, task := range d.Now.Tasks[:count] {
		if target := d.TargetOf(graph.TaskIndex(i)); target != "" {
			t.Targets[i] = target
		}
		stem, serial := d.QuoteName(task)
		index, ok := stems[stem]
		if !ok {
			index, stems[stem] = int32(len(t.Stems)), int32(len(t.Stems))
			t.Stems = append(t.Stems, stem)
		}
		t.ID[i], t.Parent[i], t.WaitSeconds[i] = uint64(task.ID), uint64(task.Parent), uint32(task.Age)
		t.Stem[i], t.Serial[i] = index, int32(serial)
	}
	d.result.Tasks = t
}

func (d *detailer) addThreads() {
	if d.IsGo() {
		return
	}
	held := map[graph.TaskIndex][]string{}
	for _, h := range d.Now.Holdings {
		if name := d.ObjectName(h.Class, h.Lock); name != "" {
			held[h.Task] = append(held[h.Task], name)
		}
	}
	for i, task := range d.Now.Tasks {
		g, holds := &d.Now.Groups[task.Group], held[graph.TaskIndex(i)]
		if g.Kind != graph.PlatformThread && holds == nil {
			continue
		}
		thread := model.Thread{Task: i, AgeSeconds: task.Elapsed, CPUMillis: task.CPUMillis, Awaits: d.ObjectName(g.Object, task.Awaits), Holds: holds}
		if thread.AgeSeconds > 0 || thread.CPUMillis > 0 || thread.Awaits != "" || holds != nil {
			d.result.Threads = append(d.result.Threads, thread)
		}
	}
}

func (d *detailer) addCounted() {
	for _, set := range cohort.Split(d.Cohorts, func(c *cohort.Cohort) graph.TaskKind { return c.Kind }) {
		var places []int
		for _, snapshot := range d.Counted(set) {
			places = append(places, slices.Index(d.Snapshots, snapshot))
		}
		if len(places) > 1 && len(places) < len(d.Snapshots) {
			if d.result.Counted == nil {
				d.result.Counted = map[string][]int{}
			}
			d.result.Counted[set[0].Kind.String()] = places
		}
	}
}

// recordedEvidence is what the findings have made of the recordings.
type recordedEvidence struct {
	findings map[*graph.TimedWait][]string
	pinned   map[*graph.TimedWait]bool // those that were counted as pins, whatever their event
	carriers int                       // what those were measured against
}

func recordedEvidenceOf(causes []fault.Identified) recordedEvidence {
	e := recordedEvidence{findings: map[*graph.TimedWait][]string{}, pinned: map[*graph.TimedWait]bool{}}
	for _, found := range causes {
		for _, f := range append([]*fault.Fault{found.Fault}, found.Also...) {
			if f.Delay == nil {
				continue
			}
			for _, w := range f.Delay.Waits {
				// A finding's figures are those of its own sum, if it has one.
				if (f == found.Fault || found.Delay == nil) && !slices.Contains(e.findings[w], found.ID) {
					e.findings[w] = append(e.findings[w], found.ID)
				}
				if f.Rule == rules.PinnedTime {
					e.pinned[w], e.carriers = true, f.Delay.Capacity
				}
			}
		}
	}
	return e
}

func (d *detailer) addRecording(r *graph.Recording, evidence recordedEvidence) {
	var pins graph.Timeline
	for i := range r.Waits {
		w := &r.Waits[i]
		state := graph.Shape{Wait: w.Wait}.State()
		if w.Event == graph.EventPinned || evidence.pinned[w] {
			state = graph.Blocked
			pins.Merge(w.Timeline)
		}
		d.result.Recorded = append(d.result.Recorded, model.RecordedWait{
			Event: w.Event.String(), State: state.String(), WaitsOn: w.Wait.String(),
			Frames: d.frames(w.Stack), Site: d.QuoteKnownFrame(d.Stack(w.Stack).Site),
			Count: w.Count, Total: w.Total, Max: w.Max, EvidenceOf: evidence.findings[w],
		})
	}
	if len(pins.Busy) > 0 {
		d.result.Pins = append(d.result.Pins, pinTimeline(r, pins, cmp.Or(evidence.carriers, r.Carriers)))
	}
}

// pinTimeline spans the whole recording, so that the quiet stretches show too.
func pinTimeline(r *graph.Recording, pins graph.Timeline, carriers int) model.PinTimeline {
	end := r.Start.Add(r.Window)
	if !r.Start.IsZero() {
		pins.Cover(r.Start, end)
	}
	timeline := model.PinTimeline{Start: time.Unix(0, pins.First*int64(pins.Width)).UTC(), Step: pins.Width, Carriers: carriers}
	for i, busy := range pins.Busy {
		// The first and the last step reach beyond the recording, and that part was not seen.
		from := timeline.Start.Add(time.Duration(i) * pins.Width)
		seen := pins.Width - max(r.Start.Sub(from), 0) - max(from.Add(pins.Width).Sub(end), 0)
		if r.Start.IsZero() || seen <= 0 {
			seen = pins.Width
		}
		mean := float64(busy) / float64(seen)
		// A pin that began before the recording is counted whole.
		if seen < pins.Width && carriers > 0 {
			mean = min(mean, float64(carriers))
		}
		timeline.Pinned = append(timeline.Pinned, model.Round(mean))
	}
	return timeline
}

package render

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"taskdump/report"
)

// Pprof writes the report's stacks as a profile for go tool pprof, whatever runtime they came from.
// The report must have been made with [report.Options.Detail].
//
// The sample type "tasks" counts the tasks of each newest snapshot. Each event that was recorded has
// two more, such as "pinned_count" and "pinned_time", since the times of two events can overlap.
func Pprof(w io.Writer, r *report.Report) error {
	if slices.ContainsFunc(r.Processes, func(p report.Process) bool { return p.Detail == nil }) {
		return errors.New("the report holds no stacks; it was made without detail")
	}
	b := profileBuilder{
		// With a mapping that has its symbols, pprof does not go looking for a binary.
		Profile:   &profile.Profile{Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}},
		functions: map[[2]string]*profile.Function{}, locations: map[report.Frame]*profile.Location{},
	}
	b.describe(r)
	for i := range r.Processes {
		p := &r.Processes[i]
		b.frames = make([]*profile.Location, len(p.Detail.Frames))
		b.addTasks(p)
		b.addRecorded(p)
	}
	return b.Write(w)
}

type profileBuilder struct {
	*profile.Profile
	functions map[[2]string]*profile.Function
	locations map[report.Frame]*profile.Location
	frames    []*profile.Location // of the process in hand, by their place in its detail
}

const tasksType = "tasks"

func eventType(event, measure string) string {
	return strings.ReplaceAll(event, " ", "_") + "_" + measure
}

// describe sets the sample types, and puts the findings into the comments.
func (b *profileBuilder) describe(r *report.Report) {
	b.SampleType = []*profile.ValueType{{Type: tasksType, Unit: "count"}}
	var events []string
	timed, hasTasks := map[string]bool{}, false
	for i := range r.Processes {
		p := &r.Processes[i]
		hasTasks = hasTasks || len(p.Detail.Stacks) > 0
		for _, snapshot := range p.Snapshots {
			if !snapshot.Time.IsZero() {
				b.TimeNanos = max(b.TimeNanos, snapshot.Time.UnixNano())
			}
		}
		for _, wait := range p.Detail.Recorded {
			if timed[wait.Event] = timed[wait.Event] || wait.Total > 0; !slices.Contains(events, wait.Event) {
				events = append(events, wait.Event)
			}
		}
	}
	// Pins and locks come first, as the likeliest faults; most parks and sleeps are idle threads'.
	likelyFaults := []string{"block", "monitor enter", "unlock", "pinned"}
	slices.SortStableFunc(events, func(a, b string) int { return slices.Index(likelyFaults, b) - slices.Index(likelyFaults, a) })
	for _, event := range events {
		b.SampleType = append(b.SampleType,
			&profile.ValueType{Type: eventType(event, "count"), Unit: "count"}, &profile.ValueType{Type: eventType(event, "time"), Unit: "nanoseconds"})
	}
	switch {
	case hasTasks || len(events) == 0:
		b.DefaultSampleType = tasksType
	case timed[events[0]]:
		b.DefaultSampleType = eventType(events[0], "time")
	default:
		b.DefaultSampleType = eventType(events[0], "count")
	}
	b.PeriodType, b.Period = b.SampleType[0], 1
	for _, f := range r.Findings[:min(len(r.Findings), maxFindings)] {
		comment := f.Severity.String() + " " + string(f.Kind) + " " + f.ID + ": " + f.Title
		if f.Muted != "" {
			comment += " (muted: " + f.Muted + ")"
		}
		b.Comments = append(b.Comments, Plain(comment))
	}
}

// addTasks makes a sample of the tasks of each stack that share a name, less its number, or a set of labels.
func (b *profileBuilder) addTasks(p *report.Process) {
	named := namesByStack(p.Detail)
	for i := range p.Detail.Stacks {
		stack := &p.Detail.Stacks[i]
		g := &p.Groups[stack.Group]
		locations := b.stack(p.Detail, stack.Frames, site(g))
		parts, rest := named[i], stack.Tasks
		if len(stack.Labels) > 0 {
			parts = stack.Labels
		}
		for _, part := range parts {
			rest -= part.Tasks
		}
		for _, part := range append(slices.Clip(parts), report.Labels{Tasks: rest}) {
			if part.Tasks <= 0 {
				continue
			}
			s := b.sample(locations, p, g.State, g.WaitsOn)
			s.Value[0] = int64(part.Tasks)
			s.Label["kind"], s.Label["holds"], s.Label["idle"] = []string{g.Kind}, []string{g.Holds}, []string{strconv.FormatBool(g.Idle)}
			s.Label["cause_of"], s.Label["victim_of"], s.Label["mark"] = stack.CauseOf, stack.VictimOf, stack.Marks
			addName(s.Label, g, Plain(part.Text))
			if stack.MinWaitSeconds > 0 {
				s.NumLabel = map[string][]int64{"waited": {int64(stack.MinWaitSeconds)}}
				s.NumUnit = map[string][]string{"waited": {"seconds"}}
			}
		}
	}
}

// namesByStack counts the tasks of each stack by name. A goroutine's name is its labels, and keeps its number.
func namesByStack(d *report.Detail) [][]report.Labels {
	type key struct {
		stack int32
		name  string
	}
	named, places := make([][]report.Labels, len(d.Stacks)), map[key]int{}
	for i, stack := range d.Tasks.Stack {
		k := key{stack, d.Tasks.Stems[d.Tasks.Stem[i]]}
		if d.Tasks.Serial[i] >= 0 && strings.Contains(k.name, "=") {
			k.name = d.Tasks.Name(i)
		}
		if k.name == "" {
			continue
		}
		place, ok := places[k]
		if !ok {
			place, places[k] = len(named[stack]), len(named[stack])
			named[stack] = append(named[stack], report.Labels{Text: k.name})
		}
		named[stack][place].Tasks++
	}
	return named
}

// addName gives a goroutine its own labels back, renaming any that would mix with ours.
func addName(labels map[string][]string, g *report.Group, name string) {
	switch {
	case name == "":
	case g.Kind != "goroutine" || !strings.Contains(name, "="):
		labels["name"] = []string{name}
	default:
		for label := range strings.SplitSeq(name, ", ") {
			key, value, _ := strings.Cut(label, "=")
			if _, taken := labels[key]; taken {
				key = "label." + key
			}
			labels[key] = []string{value}
		}
	}
}

func (b *profileBuilder) addRecorded(p *report.Process) {
	for _, wait := range p.Detail.Recorded {
		s := b.sample(b.stack(p.Detail, wait.Frames, "(no stack)"), p, wait.State, wait.WaitsOn)
		count := eventType(wait.Event, "count")
		at := slices.IndexFunc(b.SampleType, func(t *profile.ValueType) bool { return t.Type == count })
		s.Value[at], s.Value[at+1] = wait.Count, int64(wait.Total)
	}
}

func (b *profileBuilder) sample(locations []*profile.Location, p *report.Process, state, waitsOn string) *profile.Sample {
	s := &profile.Sample{
		Location: locations, Value: make([]int64, len(b.SampleType)),
		Label: map[string][]string{"process": {Plain(p.Name)}, "state": {state}, "waits_on": {waitsOn}},
	}
	b.Sample = append(b.Sample, s)
	return s
}

// stack makes up one frame for a task that has none, or no view of the profile would show it.
func (b *profileBuilder) stack(d *report.Detail, frames []int, otherwise string) []*profile.Location {
	if len(frames) == 0 {
		return []*profile.Location{b.location(report.Frame{Function: otherwise})}
	}
	locations := make([]*profile.Location, len(frames))
	for i, frame := range frames {
		if b.frames[frame] == nil {
			b.frames[frame] = b.location(d.Frames[frame].Frame)
		}
		locations[i] = b.frames[frame]
	}
	return locations
}

func (b *profileBuilder) location(frame report.Frame) *profile.Location {
	if b.locations[frame] != nil {
		return b.locations[frame]
	}
	// Without a system name, pprof does not take the brackets of <init> for a C++ template's.
	name := [2]string{Plain(cmp.Or(frame.Function, "(unknown)")), Plain(frame.File)}
	if b.functions[name] == nil {
		b.functions[name] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: name[0], Filename: name[1]}
		b.Function = append(b.Function, b.functions[name])
	}
	b.locations[frame] = &profile.Location{
		ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{{Function: b.functions[name], Line: int64(max(frame.Line, 0))}},
	}
	b.Location = append(b.Location, b.locations[frame])
	return b.locations[frame]
}

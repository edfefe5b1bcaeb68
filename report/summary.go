package report

import (
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/view"
)

func summarize(v *view.View, gaps []Gap) Process {
	p := Process{
		Name: v.Name, Runtime: runtimeName(v.Runtime), PID: v.Runtime.PID, Grouping: v.Grouping,
		Snapshots: []Snapshot{}, WaitsOn: map[string]int{}, Groups: []Group{}, NotChecked: append([]Gap{}, gaps...),
	}
	for _, recording := range v.Recordings {
		p.Recordings = append(p.Recordings, Recording{recording.Sources, recording.Window, recording.Total(graph.EventPinned)})
	}
	for _, snapshot := range v.Snapshots {
		p.Snapshots = append(p.Snapshots, Snapshot{snapshot.Total(), snapshot.Time, snapshot.Sources})
	}
	if len(v.Snapshots) == 0 {
		return p // Dumps inside a recording are evidence, but are not the process's snapshots.
	}
	p.Tasks = v.Now.Total()
	for _, set := range groupSets(v) {
		p.Groups = append(p.Groups, groupOf(v, set))
	}
	for _, c := range v.Cohorts {
		if !c.Flags.Has(graph.Guest) {
			p.count(c)
		}
	}
	return p
}

// groupSets returns the cohorts of each of [Process.Groups].
func groupSets(v *view.View) []view.Set {
	if len(v.Snapshots) == 0 {
		return nil
	}
	return v.Cohorts.BySite()
}

func runtimeName(r graph.Runtime) string {
	switch {
	case r.Version == "":
		return r.Family.String()
	case r.Family == graph.JVM:
		return "JDK " + r.Version
	}
	return r.Family.String() + " " + r.Version
}

func (p *Process) count(c *view.Cohort) {
	s, h := &p.States, &p.Holds
	*[...]*int{
		graph.UnknownState: &s.Unknown, graph.Running: &s.Running, graph.Runnable: &s.Runnable,
		graph.Waiting: &s.Waiting, graph.Blocked: &s.Blocked,
	}[c.Shape().State()] += c.Count
	if c.Wait != graph.NoWait {
		p.WaitsOn[waitName(c)] += c.Count
	}
	if c.Parked() {
		*[...]*int{
			graph.UnknownHold: &h.Unknown, graph.HoldsNothing: &h.Nothing, graph.HoldsThread: &h.Thread,
			graph.HoldsWorker: &h.Worker, graph.HoldsCarrier: &h.Carrier,
		}[c.Hold] += c.Count
	}
}

func groupOf(v *view.View, set view.Set) Group {
	lead := set[0]
	group := Group{
		Tasks: set.Count(), Kind: lead.Kind.String(), State: lead.Shape().State().String(), WaitsOn: waitName(lead),
		Holds: lead.Hold.String(), Site: optionalFrame(v, lead.Site), Idle: lead.Idle,
		Unstarted: lead.Flags.Has(graph.Unstarted), MaxWaitSeconds: int(set.MaxAge()),
	}
	if len(v.Moments) > 1 {
		if t := v.Counts(set); t.Points() > 1 {
			group.Counts = t.Counts
		}
	}
	return group
}

// waitName says which scheduler a runnable task waits for.
func waitName(c *view.Cohort) string {
	switch {
	case c.Wait != graph.WaitScheduler:
		return c.Wait.String()
	case c.Kind == graph.VirtualThread:
		return "carrier"
	case c.Kind == graph.Coroutine:
		return "dispatcher"
	}
	return "CPU"
}

func frameOf(v *view.View, id graph.FrameID) Frame {
	frame := Frame(v.Symbols.Frame(id))
	if v.Redacts() {
		frame.File = WithoutHome(frame.File)
		if strings.HasPrefix(frame.Function, "_/") { // Go names a package outside any module by its folder.
			frame.Function = WithoutHome(frame.Function)
		}
	}
	return frame
}

func optionalFrame(v *view.View, id graph.FrameID) *Frame {
	if id == 0 {
		return nil
	}
	return new(frameOf(v, id))
}

package report

import (
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
)

func (a *analysis) summarize(gaps []Gap) Process {
	p := Process{
		Name: a.Name, Runtime: runtimeName(a.Runtime), Release: a.release(), PID: a.Runtime.PID, Grouping: a.Grouping, Run: a.Run, Restarted: a.Restarted,
		Snapshots: []Snapshot{}, WaitsOn: map[string]int{}, Groups: []Group{}, NotChecked: append([]Gap{}, gaps...),
	}
	for _, recording := range a.Recordings {
		p.Recordings = append(p.Recordings, Recording{recording.Sources, recording.Window, recording.Total(graph.EventPinned)})
	}
	for _, snapshot := range a.Snapshots {
		p.Snapshots = append(p.Snapshots, Snapshot{snapshot.Total(), snapshot.Time, snapshot.Sources})
	}
	if len(a.Snapshots) == 0 {
		return p // Dumps inside a recording are evidence, but are not the process's snapshots.
	}
	p.Tasks = a.Now.Total()
	for _, set := range a.groupSets() {
		p.Groups = append(p.Groups, a.groupOf(set))
	}
	for _, c := range a.Cohorts {
		if !c.Flags.Has(graph.Guest) {
			p.count(c)
		}
	}
	return p
}

// groupSets returns the cohorts of each of [Process.Groups].
func (a *analysis) groupSets() []cohort.Set {
	if len(a.Snapshots) == 0 {
		return nil
	}
	return a.Cohorts.BySite()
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

func (p *Process) count(c *cohort.Cohort) {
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

func (a *analysis) groupOf(set cohort.Set) Group {
	lead := set[0]
	group := Group{
		Tasks: set.Count(), Kind: lead.Kind.String(), State: lead.Shape().State().String(), WaitsOn: waitName(lead),
		Holds: lead.Hold.String(), Site: a.optionalFrame(lead.Site), Idle: lead.Idle(),
		Unstarted: lead.Flags.Has(graph.Unstarted), MaxWaitSeconds: int(set.Longest()),
	}
	if a.Now.Evidence.Has(graph.CPUTimes) {
		for task := range set.Tasks() {
			group.CPUSeconds += float64(a.Now.Tasks[task].CPUMillis) / 1000
		}
		group.CPUSeconds = round(group.CPUSeconds)
	}
	if len(a.Moments) > 1 {
		if t := a.Counts(cohort.Union(set, a.emptied()[lead.Site].Where(lead.SameWait))); t.Points() > 1 {
			group.Counts = t.Counts
		}
		if group.CPUSeconds > 0 {
			group.CPUShare = round(a.Progress(set).CPUShare)
		}
	}
	return group
}

// emptied returns, by site, the cohorts that only earlier snapshots have.
func (a *analysis) emptied() map[*callstack.Frame]cohort.Set {
	if a.gone == nil {
		a.gone = map[*callstack.Frame]cohort.Set{}
		for _, c := range a.Ever[len(a.Cohorts):] {
			a.gone[c.Site] = append(a.gone[c.Site], c)
		}
	}
	return a.gone
}

// waitName says which scheduler a runnable task waits for.
func waitName(c *cohort.Cohort) string {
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

func (a *analysis) frame(f *callstack.Frame) Frame {
	frame := Frame(f.Frame)
	if a.Redacts {
		frame.File = WithoutHome(frame.File)
		if strings.HasPrefix(frame.Function, "_/") { // Go names a package outside any module by its folder.
			frame.Function = WithoutHome(frame.Function)
		}
	}
	return frame
}

func (a *analysis) optionalFrame(f *callstack.Frame) *Frame {
	if !f.Known() {
		return nil
	}
	return new(a.frame(f))
}

package diagnosis

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/model"
	"taskdump/report/rules"
)

func (a *analysis) summarize(gaps []rules.Gap) model.Process {
	p := model.Process{
		Name: a.Name, Runtime: runtimeName(a.Runtime), Release: a.release(), PID: a.Runtime.PID, Grouping: a.Grouping, Run: a.Run, Restarted: a.Restarted,
		Snapshots: []model.Snapshot{}, WaitsOn: map[string]int{}, Groups: []model.Group{}, NotChecked: append([]rules.Gap{}, gaps...),
	}
	for _, recording := range a.Recordings {
		p.Recordings = append(p.Recordings, model.Recording{Sources: recording.Sources, Window: recording.Window, Pinned: recording.Total(graph.EventPinned)})
	}
	for _, snapshot := range a.Snapshots {
		p.Snapshots = append(p.Snapshots, model.Snapshot{Tasks: snapshot.Total(), Time: snapshot.Time, Sources: snapshot.Sources})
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
			count(&p, c)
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

func count(p *model.Process, c *cohort.Cohort) {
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

func (a *analysis) groupOf(set cohort.Set) model.Group {
	lead := set[0]
	group := model.Group{
		Tasks: set.Count(), Kind: lead.Kind.String(), State: lead.Shape().State().String(), WaitsOn: waitName(lead),
		Holds: lead.Hold.String(), Site: a.QuoteKnownFrame(lead.Site), Idle: lead.Idle(),
		Unstarted: lead.Flags.Has(graph.Unstarted), MaxWaitSeconds: int(set.Longest()),
	}
	if a.Now.Evidence.Has(graph.CPUTimes) {
		for task := range set.Tasks() {
			group.CPUSeconds += float64(a.Now.Tasks[task].CPUMillis) / 1000
		}
		group.CPUSeconds = model.Round(group.CPUSeconds)
	}
	if len(a.Moments) > 1 {
		if t := a.Counts(slices.Concat(set, a.emptied()[lead.Site].Where(lead.SameWait))); t.Points() > 1 {
			group.Counts = t.Counts
		}
		if group.CPUSeconds > 0 {
			group.CPUShare = model.Round(a.Progress(set).CPUShare)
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

// Inputs says how much of each file could be read.
func Inputs(read []graph.Input) []model.Input {
	all := make([]model.Input, len(read))
	for i, input := range read {
		problems := make([]string, len(input.Problems))
		for j, problem := range input.Problems {
			problems[j] = problem.String()
		}
		all[i] = model.Input{Path: input.Path, Format: input.Format, Status: input.Status.String(), Message: strings.Join(problems, "; "), Events: input.Events}
	}
	return all
}

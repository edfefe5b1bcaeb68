// Package observe turns diagnosed processes into the observations that package history compares.
package observe

import (
	"slices"
	"time"

	"taskdump/identity"
	"taskdump/report/history"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/model"
	"taskdump/report/rules"
)

// Report returns each process of a report on one incident, with its findings, as package history
// takes them.
func Report(r *model.Report) []history.Observation {
	lost := DamageOf(r.Inputs)
	own := map[string][]model.Finding{} // by the name of a process
	for i := range r.Findings {
		for _, instance := range r.Findings[i].Instances {
			f := r.Findings[i]
			f.Severity, f.Tasks = instance.Severity, instance.Tasks
			own[instance.Process] = append(own[instance.Process], f)
		}
	}
	observations := make([]history.Observation, len(r.Processes))
	for i := range r.Processes {
		p := &r.Processes[i]
		observations[i] = Process(p, own[p.Name])
		// A file that gave nothing could be of any process.
		observations[i].Cut = len(lost.failed) > 0 || lost.touches(p)
		observations[i].Time = takenAt(p)
		if _, name := identity.CutTimes(p.Name); name != "" { // The folder of each night's dumps is one instance.
			observations[i].Instance = name
		}
	}
	return observations
}

// takenAt returns the time of the newest dump, or else the one in its path. It is zero if neither has one.
func takenAt(p *model.Process) time.Time {
	var seen model.Seen
	for _, snapshot := range p.Snapshots {
		seen.Cover(snapshot.Time)
	}
	for _, source := range p.Sources() {
		if at, _ := identity.CutTimes(source); len(p.Snapshots) == 0 || p.Snapshots[0].Time.IsZero() {
			seen.Cover(at.Time)
		}
	}
	return seen.LastSeen
}

// Process returns one process with its findings.
func Process(p *model.Process, findings []model.Finding) history.Observation {
	o := history.Observation{Instance: p.Name, Release: p.Release, Activity: p.Activity, LeakCandidates: p.LeakCandidates, Places: make(map[string]int, len(p.Groups))}
	for i := range p.Groups {
		if g := &p.Groups[i]; g.Site != nil {
			o.Places[history.PlaceOf(history.Frame(*g.Site), g.WaitsOn)] += g.Tasks
		}
	}
	for i := range findings {
		o.Sightings = append(o.Sightings, sighting(p, &findings[i]))
	}
	return o
}

func sighting(p *model.Process, f *model.Finding) history.Sighting {
	s := history.Sighting{ID: f.ID, Kind: f.Kind, Severity: f.Severity, Title: f.Title, Site: history.Frame(f.Site), Tasks: f.Tasks, Proved: f.Basis == model.Proved}
	if f.Growth != nil {
		s.PerMinute = f.Growth.PerMinute
	}
	var kind history.Evidence
	function := s.Site.Enclosing()
	if at := slices.IndexFunc(p.Groups, func(g model.Group) bool { return g.Site != nil && history.Frame(*g.Site).Enclosing() == function }); at >= 0 {
		g := &p.Groups[at]
		s.Place, kind = history.PlaceOf(history.Frame(*g.Site), g.WaitsOn), history.Evidence(g.Kind+"s")
	}
	lists := []history.Evidence{history.Goroutines, history.PlatformThreads, history.VirtualThreads, history.Coroutines}
	switch {
	case f.Rule == rules.PinnedTime.Name:
		s.Place, s.Needs = "", append(showing(p, history.Pins), history.RecordedWaits)
	case f.Rule == rules.LockDelay.Name:
		s.Place, s.Needs = "", append(showing(p, history.LockDelays), history.RecordedWaits)
	case (f.Rule == rules.SchedulerDelay.Name || f.Rule == rules.NeverEnds.Name) && len(p.Recordings) > 0:
		s.Place, s.Needs = "", []history.Evidence{history.RecordedWaits}
	case slices.Contains(lists, kind) && len(showing(p, kind)) > 0:
		s.Needs = []history.Evidence{kind}
	default:
		s.Needs = showing(p, lists...)
	}
	return s
}

// showing returns the evidence that p has, of some. If it was stored without its activity, its groups tell.
func showing(p *model.Process, some ...history.Evidence) []history.Evidence {
	return slices.DeleteFunc(slices.Clone(some), func(e history.Evidence) bool {
		if p.Activity != nil {
			return !slices.Contains(p.Activity.Shows, e)
		}
		return !slices.ContainsFunc(p.Groups, func(g model.Group) bool { return history.Evidence(g.Kind+"s") == e })
	})
}

// Instance returns an observation for each diagnosis of an instance, and then one for any
// later dump that gave nothing. findings has those of each diagnosis, or is nil if only times matter.
func Instance(diagnoses []*diagnosis.Diagnosis, findings [][]model.Finding, lost Damage) []history.Observation {
	observations := make([]history.Observation, len(diagnoses))
	for i, d := range diagnoses {
		o := history.Observation{Instance: d.Process.Name, Release: d.Process.Release}
		if findings != nil {
			o = Process(&d.Process, findings[i])
		}
		o.Service, o.Time, o.Cut = d.Service, d.LastSeen, lost.touches(&d.Process)
		observations[i] = o
	}
	// A path may give only the date, which is earlier than any time in a dump of that day.
	if last := observations[len(observations)-1]; !last.Time.IsZero() && lost.lastFailure.After(last.Time.Add(time.Hour)) {
		observations = append(observations, history.Observation{Service: last.Service, Instance: last.Instance, Time: lost.lastFailure, Cut: true})
	}
	return observations
}

package batch

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/identity"
	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/merge"
)

// maxGroups is how many of a process's groups of tasks are stored: more than a report shows unasked.
const maxGroups = 30

// An analyser turns series into records. It is safe for concurrent use.
type analyser struct {
	root bucket.Store
	*Options
}

// analyse fails only if ctx is cancelled. If a file could not be read, the record has no fingerprint, so it is redone.
func (a analyser) analyse(ctx context.Context, s series, fingerprint digest) (r *record, err error) {
	r = &record{label: label{Instance: s[0].hash, Fingerprint: fingerprint}}
	defer func() {
		if bug := recover(); bug != nil { // One odd dump must not cost a night's report.
			var failed graph.Incident
			problems := []graph.Problem{{Message: fmt.Sprint("taskdump failed on its series: ", bug)}}
			for i := range s {
				failed.Inputs = append(failed.Inputs, graph.Input{Path: s[i].name(), Status: graph.Failed, Problems: problems})
			}
			r.Fingerprint, r.Inputs, r.Diagnoses = 0, merge.Inputs(&failed, a.Analysis), nil
		}
		for i := range r.Inputs {
			r.Files.Add(&r.Inputs[i])
		}
	}()
	incident, readFailed, err := a.read(ctx, s)
	if err != nil {
		return r, err
	}
	if readFailed {
		r.Fingerprint = 0
	}
	r.Inputs = merge.Inputs(incident, a.Analysis)
	var processes []*graph.Process
	for _, process := range incident.Processes {
		processes = append(processes, splitProcess(process, a.Gap)...)
	}
	instances := merge.Instances(ctx, processes, a.Analysis)
	for i, name := range a.instanceNames(s, instances) {
		rename(instances[i].Process, name, s[0].instance)
		instances[i].Runtime.Release = cmp.Or(s[0].release, instances[i].Runtime.Release)
		d := instances[i].Diagnose(s[0].service, a.Analysis)
		if d.Seen().LastSeen.IsZero() {
			*d.Seen() = s.timesOf(instances[i].Process)
		}
		d.Process().Groups = largestGroups(d.Process().Groups)
		r.Diagnoses = append(r.Diagnoses, d)
	}
	return r, nil
}

func (a analyser) read(ctx context.Context, s series) (incident *graph.Incident, readFailed bool, err error) {
	var files []bucket.File
	var refused []graph.Input
	for i := range s {
		if f := &s[i]; f.problem != "" {
			refused = append(refused, f.refusal())
		} else {
			files = append(files, bucket.File{Name: f.name(), Store: a.root, Object: bucket.Object{Key: f.key}, Found: true})
		}
	}
	if incident, readFailed, err = bucket.ReadFiles(ctx, files); err != nil {
		return nil, false, err
	}
	incident.Inputs = append(incident.Inputs, refused...)
	return incident, readFailed, nil
}

func (f *file) refusal() graph.Input {
	input := graph.Input{Path: f.key, Status: graph.Failed, Problems: []graph.Problem{{Message: f.problem}}}
	if f.skipped {
		input.Status = graph.Skipped
	}
	return input
}

// instanceNames names the instance of each process in a series. Several processes are one instance
// that has restarted, unless they go by different names: as pods in a log, or folders in an archive.
func (a analyser) instanceNames(s series, processes []merge.Instance) []string {
	instance := s[0].instance
	names := make([]string, len(processes))
	for i, p := range processes {
		_, names[i] = identity.CutTimes(p.Name)
		names[i] = strings.TrimSuffix(names[i], "/")
		if base, _, isRerun := strings.Cut(names[i], " ("); isRerun {
			names[i] = base
		}
		if !strings.HasPrefix(names[i], instance) {
			names[i] = path.Join(instance, names[i])
		}
		names[i] = cmp.Or(names[i], ".")
	}
	if instance != "" && (a.Pattern.namesInstance() || len(slices.Compact(slices.Clone(names))) == 1) {
		return slices.Repeat([]string{instance}, len(names))
	}
	return names
}

// rename keeps Writer true of the new name, in which all but the instance may come from a log.
func rename(p *graph.Process, name, instance string) {
	if p.Name = name; name == instance {
		p.Writer = ""
	} else if p.Writer != "" {
		p.Writer = strings.TrimPrefix(name, instance+"/")
	}
}

// timesOf returns the times in the paths of the files that a process was read from.
func (s series) timesOf(p *graph.Process) report.Seen {
	sources := map[string]bool{}
	note := func(names []string) {
		for _, name := range names {
			for ; name != "." && name != "/"; name = path.Dir(name) { // An archive is a folder in the path.
				sources[name] = true
			}
		}
	}
	for _, snapshot := range p.Snapshots {
		note(snapshot.Sources)
	}
	for _, recording := range p.Recordings {
		note(recording.Sources)
	}
	var seen report.Seen
	for i := range s {
		if sources[s[i].name()] {
			seen.Cover(s[i].time.Time)
		}
	}
	return seen
}

// largestGroups keeps the order of the groups, and gives up the idle ones first.
func largestGroups(groups []report.Group) []report.Group {
	for i := len(groups) - 1; i >= 0 && len(groups) > maxGroups; i-- {
		if groups[i].Idle {
			groups = slices.Delete(groups, i, i+1)
		}
	}
	return groups[:min(len(groups), maxGroups)]
}

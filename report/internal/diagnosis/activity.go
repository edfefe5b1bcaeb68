package diagnosis

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/history"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/fault"
	"taskdump/report/internal/findingid"
	"taskdump/report/internal/fleet"
	"taskdump/report/internal/model"
	"taskdump/report/internal/strain"
	"taskdump/report/internal/threshold"
	"taskdump/report/redact"
	"taskdump/report/rules"
)

// activity notes what a later comparison needs to know of the process.
func (a *analysis) activity(groups []model.Group) *history.Activity {
	activity := &history.Activity{Program: programID(fleet.Program(a.Process)), Shows: a.shows()}
	var span model.Seen
	var longest, uptime time.Duration
	for _, snapshot := range slices.Concat(a.Snapshots, a.Moments) {
		span.Cover(snapshot.Time)
		uptime = max(uptime, snapshot.Uptime)
	}
	for _, recording := range a.Recordings {
		longest, activity.RecordedWaits = max(longest, recording.Window), activity.RecordedWaits+a.recordedWork(recording)
	}
	activity.UptimeSeconds = int(uptime.Round(time.Second).Seconds())
	if uptime > 0 {
		activity.UptimeSeconds = max(activity.UptimeSeconds, 1)
	}
	activity.MinUptimeSeconds = int(max(longest, span.LastSeen.Sub(span.FirstSeen), a.Cohorts.MaxAge().Duration()).Seconds())
	for _, moment := range a.Moments {
		activity.HighestID = max(activity.HighestID, highestID(moment))
	}
	if len(a.Moments) > 1 && highestID(a.Moments[0]) > 0 {
		activity.Started = int(activity.HighestID - highestID(a.Moments[0]))
	}
	var cpuMillis int
	for task, c := range a.Cohorts.Tasks() {
		if c.Site.Known() {
			cpuMillis += int(a.Now.Tasks[task].CPUMillis)
		}
	}
	activity.CPUSeconds = cpuMillis / 1000
	var cpus float64
	for i := range groups {
		if groups[i].Site != nil {
			cpus += groups[i].CPUShare * float64(groups[i].Tasks)
		}
	}
	activity.CPUPercent = int(100 * cpus)
	activity.Requests = a.mostAtOnce(func(c *cohort.Cohort) bool { return c.Duty == cohort.Request })
	activity.Jobs = a.mostAtOnce(a.doesJob)
	return activity
}

// moduleVersion is how go install MODULE@VERSION, or a build with -trimpath from the module cache, spells a file.
var moduleVersion = regexp.MustCompile(`@(v\d+\.\d+\.\d+[\w.+-]*)/`)

// release returns the one that the process was labelled with, or else the version in the path of its main function.
func (a *analysis) release() string {
	runtime := a.Runtime
	if runtime.Release != "" || !a.IsGo() {
		return runtime.Release
	}
	if match := moduleVersion.FindStringSubmatch(fleet.Program(a.Process)); match != nil {
		runtime.SetRelease(match[1])
	}
	return runtime.Release
}

func (a *analysis) shows() []history.Evidence {
	shows, evidence := []history.Evidence{}, a.Evidence()
	for _, kind := range [...]struct {
		graph.Evidence
		name history.Evidence
	}{
		{graph.AllGoroutines, history.Goroutines}, {graph.AllPlatformThreads, history.PlatformThreads},
		{graph.AllVirtualThreads, history.VirtualThreads}, {graph.AllCoroutines, history.Coroutines},
		{graph.Series, history.Series}, {graph.WaitAges, history.WaitTimes}, {graph.MonitorOwners | graph.LockOwners, history.LockOwners},
		{graph.PinEvents, history.Pins}, {graph.LockDelays, history.LockDelays},
	} {
		if evidence.Has(kind.Evidence) {
			shows = append(shows, kind.name)
		}
	}
	if len(a.Recordings) > 0 {
		shows = append(shows, history.RecordedWaits)
	}
	return shows
}

// highestID leaves out coroutines, whose ids may be hashes, and what no runtime could have counted to.
func highestID(s *graph.Snapshot) (highest uint64) {
	for i := range s.Tasks {
		if task := &s.Tasks[i]; uint64(task.ID) > highest && uint64(task.ID) <= uint64(model.MaxCount) && s.Groups[task.Group].Kind != graph.Coroutine {
			highest = uint64(task.ID)
		}
	}
	return highest
}

func (a *analysis) mostAtOnce(test func(*cohort.Cohort) bool) int {
	counts := make([]int, len(a.Moments)+1)
	for _, c := range a.Ever.Where(test) {
		for _, here := range c.History {
			counts[here.Moment] += here.Count
		}
	}
	return slices.Max(counts)
}

// doesJob tells work from what every run of the program has, such as main, a ticker or the task that wrote the dump.
func (a *analysis) doesJob(c *cohort.Cohort) bool {
	if c.Duty != cohort.UnknownDuty || !c.InApp() || c.MinAge.Duration() >= threshold.Long || c.Entry.IsMain && !c.Entry.IsClosure() && !c.Computes() {
		return false
	}
	switch c.Purpose {
	case callstack.Computing:
		return c.Kind != graph.Goroutine || a.Now.Evidence.Has(graph.WaitTargets) // Go writes a dump from its one running goroutine.
	case callstack.ForTime:
		const mainGoroutine = 1
		last := c.History[len(c.History)-1]
		return c.Kind == graph.VirtualThread && last.Count >= threshold.Few ||
			c.Kind == graph.Goroutine && len(last.Tasks) > 0 && a.Moments[last.Moment].Tasks[last.Tasks[0]].Parent > mainGoroutine
	}
	return c.Purpose == callstack.ForScheduler || c.Purpose.Owed() && c.Purpose != callstack.ForResult
}

func (a *analysis) recordedWork(recording *graph.Recording) (waits int) {
	for i := range recording.Waits {
		w := &recording.Waits[i]
		if stack := a.Stack(w.Stack); stack.InApp() && (w.Kind == graph.VirtualThread || stack.Serves(w.Wait) || stack.Purpose(w.Wait, false).Owed()) {
			waits += int(w.Count)
		}
	}
	return waits
}

// leakCandidates returns the largest sets of tasks that no fault explains, and that would be a leak if they grew for days.
func (a *analysis) leakCandidates(faults []*fault.Fault) (candidates []history.LeakCandidate) {
	if len(a.Snapshots) == 0 || a.Now.Partial {
		return nil
	}
	var explained []cohort.Set
	for _, f := range faults {
		if f.Level == strain.Alarm {
			explained = append(explained, f.Cause, f.Stalled, f.Victims())
		}
	}
	for _, set := range a.Cohorts.Without(cohort.Union(explained...)).Where(mayLeak).BySite() {
		lead := set[0]
		id := findingid.Of(rules.Leak, lead.Site.Enclosing, "")
		if set.Count() < threshold.Several || len(candidates) == history.MaxLeakCandidates || slices.ContainsFunc(candidates, func(c history.LeakCandidate) bool { return c.ID == id }) {
			continue
		}
		candidate := history.LeakCandidate{
			ID: id, Kind: lead.Kind.String(), Tasks: set.Count(), Others: a.Cohorts.Count() - set.Count(), Clients: a.Inbound.Count(), WaitsOn: waitName(lead),
			Site: history.Frame(a.QuoteFrame(lead.Site)), StartedAt: (*history.Frame)(a.QuoteKnownFrame(lead.Starter)),
		}
		// A pool's thread keeps its id from one job to the next.
		if a.Now.Evidence.Has(graph.Identities) && !lead.Is(catalog.PoolWorker, catalog.ServerWorker) {
			var ids []uint64
			for task := range set.Tasks() {
				ids = append(ids, uint64(a.Now.Tasks[task].ID))
			}
			candidate.Sample = history.SampleOf(slices.DeleteFunc(ids, func(id uint64) bool { return id == 0 }))
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}

// mayLeak leaves out workers at rest and what serves a client, since a busier service has more of both.
func mayLeak(c *cohort.Cohort) bool {
	if !c.Site.Known() || !c.Parked() || c.Inbound || c.Duty == cohort.Session {
		return false
	}
	return c.Is(catalog.Stranded, catalog.Client) || !c.Idle() && !c.Is(catalog.ClientIO) && (c.Duty != cohort.Request || c.Purpose.Owed())
}

// programID names a program by the end of its main file's path, since builds are made in changing
// folders. It is empty if the dumps do not show the main task.
func programID(program string) string {
	family, rest, named := strings.Cut(redact.WithoutHome(program), " ")
	if !named {
		return ""
	}
	parts := strings.Split(rest, "/")
	return findingid.Hash("program", family, strings.Join(parts[max(len(parts)-2, 0):], "/"))
}

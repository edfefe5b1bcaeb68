package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/words"
	"taskdump/report/rules"
)

// A SlowLeak is a candidate that grows from day to day in one run of one process.
type SlowLeak struct {
	Days     []CandidateOn // the last observation of each day
	Followed bool          // ids show that the tasks stay
	Severity rules.Severity
	Span     time.Duration
}

// A CandidateOn is a candidate in one of the observations that [AddSlowLeaks] was given.
type CandidateOn struct {
	*LeakCandidate
	Observation int
}

func slowLeaksOf(program string, instance []Observation) []SlowLeak {
	var leaks []SlowLeak
	var open [][]CandidateOn // the candidates that have lasted so far
	end := func(days []CandidateOn) {
		if leak, ok := judgeGrowth(instance, days); ok {
			leaks = append(leaks, leak)
		}
	}
	for _, i := range lastOfEachDay(program, instance) {
		next := make([][]CandidateOn, len(instance[i].LeakCandidates))
		for _, days := range open {
			last := days[len(days)-1]
			at := slices.IndexFunc(instance[i].LeakCandidates, func(c LeakCandidate) bool { return c.ID == last.ID })
			if at >= 0 && mayBeOneRun(&instance[last.Observation], &instance[i]) && continues(last.LeakCandidate, &instance[i].LeakCandidates[at]) {
				next[at] = days
			} else {
				end(days)
			}
		}
		for at := range next {
			next[at] = append(next[at], CandidateOn{&instance[i].LeakCandidates[at], i})
		}
		open = next
	}
	for _, days := range open {
		end(days)
	}
	return leaks
}

// lastOfEachDay leaves out what gives no counts, so that a damaged night breaks no trend.
func lastOfEachDay(program string, instance []Observation) (picked []int) {
	for i := range instance {
		o := &instance[i]
		if o.program() != program || o.Cut || o.Time.IsZero() || len(o.Places)+len(o.LeakCandidates) == 0 {
			continue
		}
		if last := len(picked) - 1; last >= 0 && dayOf(instance[picked[last]].Time) == dayOf(o.Time) {
			picked = picked[:last]
		}
		picked = append(picked, i)
	}
	return picked
}

func mayBeOneRun(a, b *Observation) bool {
	if a.Release != "" && b.Release != "" && a.Release != b.Release {
		return false
	}
	if a.Activity == nil || b.Activity == nil || b.Activity.UptimeSeconds == 0 {
		return true
	}
	// A path may give only the date, so the time between two dumps is known roughly.
	return b.Activity.UptimeSeconds > a.Activity.UptimeSeconds && 2*b.Activity.age() >= b.Time.Sub(a.Time)
}

// continues allows a dip only if ids show that the tasks are the same, since some at a site may just be passing through.
func continues(was, is *LeakCandidate) bool {
	stayed, checked := survivors(was, is)
	return (is.Tasks >= was.Tasks || checked >= threshold.Few) && float64(stayed) >= threshold.Most*float64(checked)
}

// SampleOf picks the ids that come first in an order that looks random. The samples of two days then
// overlap wherever tasks have stayed, however many there are.
func SampleOf(ids []uint64) []uint64 {
	sample := make([]uint64, 0, sampledTasks+1)
	for _, id := range ids {
		if len(sample) == sampledTasks && shuffled(id, sample[sampledTasks-1]) >= 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(sample, id, shuffled)
		sample = slices.Insert(sample, at, id)[:min(len(sample)+1, sampledTasks)]
	}
	return sample
}

// shuffled is Fibonacci hashing. Samples are stored, so it must not change.
func shuffled(a, b uint64) int {
	const golden = 0x9e3779b97f4a7c15
	return cmp.Compare(a*golden, b*golden)
}

// survivors counts the earlier sample's tasks that the later sample would have if they had stayed, and those that it has.
func survivors(was, is *LeakCandidate) (stayed, checked int) {
	for _, id := range was.Sample {
		if len(is.Sample) > 0 && (len(is.Sample) >= is.Tasks || shuffled(id, is.Sample[len(is.Sample)-1]) <= 0) {
			if checked++; slices.Contains(is.Sample, id) {
				stayed++
			}
		}
	}
	return stayed, checked
}

func judgeGrowth(instance []Observation, days []CandidateOn) (SlowLeak, bool) {
	for len(days) > 1 && days[0].Tasks >= days[1].Tasks {
		days = days[1:]
	}
	if len(days) < threshold.TrendPoints {
		return SlowLeak{}, false
	}
	first, last := days[0], days[len(days)-1]
	leak := SlowLeak{Days: days, Severity: rules.Warning, Followed: true, Span: instance[last.Observation].Time.Sub(instance[first.Observation].Time)}
	stayed, checked := 0, 0
	for i := range days[1:] {
		s, c := survivors(days[i].LeakCandidate, days[i+1].LeakCandidate)
		stayed, checked, leak.Followed = stayed+s, checked+c, leak.Followed && len(days[i].Sample) > 0 && len(days[i+1].Sample) > 0
	}
	rise := last.Tasks - first.Tasks
	switch {
	case rise < threshold.LongQueue || progress.Progress{}.Recount(leak.Counts()).Size != progress.Growing:
		return leak, false
	// More clients bring more of all that serves one. Without ids, any growth beside it may be more traffic.
	case threshold.Few*(last.Clients-first.Clients) >= rise, threshold.Few*(last.Others-first.Others) >= rise && !leak.Followed:
		return leak, false
	case leak.Followed:
		return leak, stayed >= threshold.Few && float64(stayed) >= threshold.NearlyAll*float64(checked)
	case len(days) < countedDays || rise < threshold.VeryLongQueue:
		leak.Severity = rules.Info
	}
	return leak, len(days) >= hintDays && float64(rise) >= threshold.Minor*float64(first.Tasks) && leak.keepsPace(instance)
}

// keepsPace reports whether every step rises about as fast as the whole. Counts that wander can rise for days, but not evenly.
func (l *SlowLeak) keepsPace(instance []Observation) bool {
	for i, before := range l.Days[:len(l.Days)-1] {
		after := l.Days[i+1]
		expected := l.perDay() * instance[after.Observation].Time.Sub(instance[before.Observation].Time).Hours() / dayLength.Hours()
		if rise := float64(after.Tasks - before.Tasks); rise*unevenPace < expected || rise > unevenPace*expected {
			return false
		}
	}
	return true
}

// Counts returns the tasks on each of its days.
func (l *SlowLeak) Counts() []int {
	counts := make([]int, len(l.Days))
	for i, d := range l.Days {
		counts[i] = d.Tasks
	}
	return counts
}

func (l *SlowLeak) perDay() float64 {
	return float64(l.Days[len(l.Days)-1].Tasks-l.Days[0].Tasks) * dayLength.Hours() / l.Span.Hours()
}

// Sighting returns the leak as it was on one of its days.
func (l *SlowLeak) Sighting(on CandidateOn) Sighting {
	return Sighting{
		ID: on.ID, Kind: rules.Leak, Severity: l.Severity, Site: on.Site, Tasks: on.Tasks,
		Title: fmt.Sprintf("%s have piled up in %s", words.Count(on.Tasks, on.Kind), on.Site.Short()),
		Needs: []Evidence{Evidence(on.Kind + "s")}, Place: PlaceOf(on.Site, on.WaitsOn),
		PerMinute: l.perDay() / dayLength.Minutes(), overDays: true,
	}
}

// Why returns the evidence, as a clause.
func (l *SlowLeak) Why() string {
	counts := fmt.Sprintf("%s in the dumps of %s", words.Series(l.Counts()), words.Count(len(l.Days), "day"))
	if l.Followed {
		return counts + ": a sample of their ids shows that they stay from one day to the next"
	}
	return counts + ": the count rises evenly, and the rest of the process does not keep up; nothing shows that they are the same tasks"
}

// So returns the consequence, as a clause.
func (l *SlowLeak) So() string {
	return "the count grows by " + words.Decimal(l.perDay()) + " a day; each keeps its stack and all that it refers to in memory"
}

// An Added is a slow leak on one of its days.
type Added struct {
	Leak *SlowLeak
	CandidateOn
}

// AddSlowLeaks gives the observations of one instance, which are in time order, a sighting of each leak
// that only several days show. It returns those sightings. An observation that has the finding keeps its own.
func AddSlowLeaks(instance []Observation) (added []Added) {
	var programs []string // An instance can be a pod with several.
	for i := range instance {
		if program := instance[i].program(); len(instance[i].LeakCandidates) > 0 && !slices.Contains(programs, program) {
			programs = append(programs, program)
		}
	}
	for _, program := range programs {
		for _, leak := range slowLeaksOf(program, instance) {
			for _, on := range leak.Days {
				if o, s := &instance[on.Observation], leak.Sighting(on); !o.has(s.ID, false) && !o.has(s.ID, s.isHint()) {
					o.Sightings, added = append(o.Sightings, s), append(added, Added{&leak, on})
				}
			}
		}
	}
	return added
}

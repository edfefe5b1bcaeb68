package progress

import (
	"cmp"
	"slices"

	"taskdump/graph"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/threshold"
)

// A stay is one wait of one task: the places in the series at which it was first and last seen.
type stay struct {
	first, last int
	born        uint64 // its place in the order of arrival

	moment int // where it was last seen
	task   graph.TaskIndex
}

// Progress follows the tasks of a set through the series.
func (j Judge) Progress(s cohort.Set) Progress {
	p, places := j.count(s)
	j.readAges(s, &p)
	if p.Tracked = p.Points() > 1 && j.Now.Evidence.Has(graph.Identities); p.Tracked {
		p.tally(j.stays(s, places, &p))
		p.judgeMotion()
		j.allowForReuse(s, &p)
	}
	return p
}

// readAges finds the waits that last by the runtime's own count. One of a minute is never chance. Memory gives
// seconds, and then it takes the same share of hung waits as a series would.
func (j Judge) readAges(s cohort.Set, p *Progress) {
	longest := s.Longest().Duration()
	if longest < threshold.Hung {
		return
	}
	for task := range s.Tasks() {
		age := j.Now.Tasks[task].Age.Duration()
		if age >= threshold.Hung {
			p.AgedHung++
		}
		if age >= threshold.Long {
			p.Aged++
		}
	}
	share := threshold.Minor
	if s[0].Purpose.Outside() {
		share = threshold.Half // Some of the calls through one client may be long polls.
	}
	if p.Oldest >= threshold.Long || atLeast(p.AgedHung, share, p.Now()) {
		p.Motion, p.Stuck, p.For = Stuck, p.AgedHung, longest
	}
}

func (j Judge) stays(s cohort.Set, places []int, p *Progress) []stay {
	byMoment := make([][][]graph.TaskIndex, len(places))
	for _, c := range s {
		for _, here := range c.History {
			byMoment[here.Moment] = append(byMoment[here.Moment], here.Tasks)
		}
	}
	stays := make([]stay, 0, p.Now())
	latest := make(map[cohort.Key]int, p.Now()) // the index in stays
	var cpuMillis, measured float64
	for moment, place := range places {
		if place < 0 {
			continue
		}
		for _, index := range slices.Concat(byMoment[moment]...) {
			task := &j.Moments[moment].Tasks[index]
			key := cohort.KeyOf(task.ID, j.At(moment, index).Kind)
			i, seen := latest[key]
			if seen = seen && stays[i].last == place-1; seen && moment == j.Last() && j.timed(stays[i].moment, moment) {
				cpuMillis, measured = cpuMillis+float64(task.CPUMillis)-float64(j.Moments[stays[i].moment].Tasks[stays[i].task].CPUMillis), measured+1
			}
			if !seen || j.moved(stays[i], moment, index) {
				born := uint64(task.ID)
				if task.ID >= 1<<32 {
					born = uint64(index) // The id is a hash, but coroutines are dumped oldest first.
				}
				i, stays = len(stays), append(stays, stay{first: place, born: born})
				latest[key] = i
			}
			stays[i].last, stays[i].moment, stays[i].task = place, moment, index
		}
	}
	if gap := p.between(p.Points()-2, p.Points()-1); gap > 0 && measured > 0 {
		p.CPUShare = max(cpuMillis/measured/float64(gap.Milliseconds()+1), 0)
	}
	return stays
}

func (j Judge) timed(before, after int) bool {
	return j.Moments[before].Evidence.Has(graph.CPUTimes) && j.Moments[after].Evidence.Has(graph.CPUTimes)
}

// moved reports whether a task that is in the same place again has been elsewhere in between.
func (j Judge) moved(before stay, moment int, index graph.TaskIndex) bool {
	was, is := &j.Moments[before.moment].Tasks[before.task], &j.Moments[moment].Tasks[index]
	old, c := j.At(before.moment, before.task), j.At(moment, index)
	if watcher := j.Watcher(moment, index); watcher != 0 && watcher != j.Watcher(before.moment, before.task) {
		return true
	}
	if !c.Parked() {
		return false
	}
	// Go's heap does not move, so another address is another lock or channel.
	if c.Kind == graph.Goroutine && c.Purpose.Owed() && was.Awaits != is.Awaits && was.Awaits != 0 && is.Awaits != 0 {
		return true
	}
	if c.Purpose.Owed() && isAnotherSelect(j.Moments[before.moment].ChannelsOf(before.task), j.Moments[moment].ChannelsOf(index)) {
		return true
	}
	// A timed wait may be one slice of a loop, which uses a little CPU. A socket's time limit is never that.
	slice := c.Flags.Has(graph.Timed) && c.Wait != graph.WaitNetwork || c.Wait == graph.WaitNative
	ran := j.timed(before.moment, moment) && is.CPUMillis > was.CPUMillis+threshold.ParkedCPUMillis
	return is.Age < was.Age && c.Purpose.Owed() || ran && !slice && c.Purpose != callstack.ForWork || !old.SameWait(c) && c.Purpose.Owed()
}

// isAnotherSelect reports whether a select waits on several other channels than before. One that loops makes just its timer anew.
func isAnotherSelect(before, now []graph.ChannelWait) bool {
	others := 0
	for _, channel := range now {
		if !channel.Timer && !slices.ContainsFunc(before, func(old graph.ChannelWait) bool { return old.Address == channel.Address }) {
			others++
		}
	}
	return len(before) > 0 && others > 1
}

// allowForReuse doubts a standstill of tasks that may have finished one job and begun another unnoticed.
func (j Judge) allowForReuse(s cohort.Set, p *Progress) {
	switch c := s[0]; {
	case c.Kind == graph.PlatformThread:
		p.Reused = !j.Now.Evidence.Has(graph.CPUTimes) || c.Flags.Has(graph.Timed) && c.Wait != graph.WaitNetwork
	case c.Kind == graph.Goroutine && p.Motion == Stuck && p.AgedHung == 0 && c.Purpose.Owed():
		if len(c.Tasks()) > 0 && j.Watcher(j.Last(), c.Tasks()[0]) != 0 {
			return
		}
		before, now := j.objects(j.Last()-1, s), j.objects(j.Last(), s)
		same, changed := 0, 0
		for id, objects := range now {
			if before[id] == objects {
				same++
			} else if before[id] != 0 {
				changed++
			}
		}
		if p.Reused = same == 0; changed > same {
			p.Motion, p.Stuck, p.Throughout, p.For = Moving, 0, 0, 0
		}
	}
}

// objects sums, for each goroutine that shows any, the addresses of the objects that it works on.
func (j Judge) objects(moment int, s cohort.Set) map[graph.TaskID]graph.Address {
	sums, isMember, snapshot := map[graph.TaskID]graph.Address{}, s.Members(), j.Moments[moment]
	for receiver := range snapshot.Receivers.All() {
		if isMember(j.At(moment, receiver.Task)) {
			sums[snapshot.Tasks[receiver.Task].ID] += receiver.Address
		}
	}
	return sums
}

func (p *Progress) tally(stays []stay) {
	last := p.Points() - 1
	p.lasting = make([]int, p.Points())
	var founders []stay
	for _, s := range stays {
		if s.first > 0 {
			p.Arrived++
		} else {
			founders = append(founders, s)
		}
		if s.last == last {
			p.lasting[s.first]++
		} else if p.Left++; s.last > s.first {
			p.LeftLate++
		}
	}
	for i := range last {
		p.lasting[i+1] += p.lasting[i]
	}
	p.OldestLeave = oldestLeave(founders, last) && (last == 1 || p.LeftLate > 0)
}

// judgeMotion lets short waits that pass through the same line hide none that last.
func (p *Progress) judgeMotion() {
	share := threshold.Minor
	if p.Points() == 2 {
		share = threshold.Most
	}
	switch lasting := p.Lasting(); {
	case p.OldestLeave && p.LeftLate >= threshold.Several:
		p.Motion = Moving
	case lasting > 0 && atLeast(lasting, share, p.Before()) && !atLeast(p.LeftLate, threshold.Minor, lasting+1):
		since := slices.IndexFunc(p.lasting, func(count int) bool { return count > 0 && atLeast(count, threshold.Minor, lasting) })
		p.Motion, p.Stuck, p.Throughout = Stuck, max(p.Stuck, lasting), p.lasting[0]
		p.For = max(p.For, p.between(since, p.Points()-1))
	case p.Motion == Stuck && (p.LeftLate == 0 || !p.OldestLeave): // The ages prove that some last.
	case p.Left > 0:
		p.Motion = Moving
	}
}

// oldestLeave reports whether those who left are nearer to being the oldest than a random pick is.
func oldestLeave(founders []stay, last int) bool {
	slices.SortFunc(founders, func(a, b stay) int { return cmp.Compare(a.born, b.born) })
	left, ranks := 0, 0
	for rank, s := range founders {
		if s.last < last {
			left++
			ranks += rank
		}
	}
	// The oldest would have a mean rank of left/2, and a random pick one of len(founders)/2.
	return left > 1 && (left == len(founders) || 4*ranks < left*(left+len(founders)))
}

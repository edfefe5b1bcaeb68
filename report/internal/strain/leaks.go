package strain

import (
	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/progress"
	"taskdump/report/internal/threshold"
	"taskdump/report/internal/waitgraph"
)

// piling judges tasks that keep coming and never leave.
func (q queue) piling() Strain {
	lead := q.lead
	inPool := lead.Idle() && lead.Is(catalog.PoolWorker, catalog.ServerWorker)
	if q.Size != progress.Growing || q.Rise() < threshold.Several || !lead.Site.Known() || inPool || q.Tracked && !q.Piling() || lead.Is(catalog.Companion) && !leftOpen(lead) {
		return Strain{}
	}
	awaitsAnswer := lead.Purpose == callstack.ForInput && lead.Duty == cohort.Request && lead.Asks() && !lead.Is(catalog.Stream)
	owed := (lead.Purpose.Owed() || awaitsAnswer) && !lead.Is(catalog.ClientIO) || lead.Is(catalog.Stranded)
	// An instance with more clients has more of everything that serves a client.
	serves := lead.Inbound && isClient(lead) || lead.Is(catalog.Idle, catalog.ClientIO) || lead.Duty == cohort.Request && lead.Purpose == callstack.ForInput
	clients := !owed && (serves || !lead.Is(catalog.Client, catalog.Connection) && q.connections().Growth()*threshold.Few >= q.Growth() && !q.outlivesCreators())
	sure := q.Trended()
	switch {
	case clients && !q.clientsHaveLeft():
		return Strain{HintIf(q.Growth() >= threshold.Many), Piling}
	case q.Tracked && sure:
		sure = q.Rise() >= threshold.LongQueue || owed
	case q.Tracked:
		sure = q.Rise() >= threshold.LongQueue && q.Counts[0] >= threshold.Several && (owed || q.Left == 0 && (!lead.Idle() || q.Now() >= threshold.Many))
	case q.Rise() < threshold.VeryLongQueue || float64(q.Rise()) < threshold.Minor*float64(q.Counts[0]):
		return Strain{}
	default:
		sure = sure || owed && q.Counts[0] > 0
	}
	return Strain{AlarmIf(sure, Hint), Piling}
}

// clientsHaveLeft reports whether most of some streams' handlers have lost their client, while others show that the server does watch them.
func (q queue) clientsHaveLeft() bool {
	if q.lead.Purpose == callstack.ForInput || q.lead.ParksOn.IsIO() || !q.Tracked {
		return false
	}
	unwatched := q.g.Unwatched(q.Waiters)
	return 2*unwatched > q.Now() && unwatched < q.Now()
}

// connections counts the other tasks that wait for the clients of this process to speak. A reader of a
// stream inside a connection shows no client, since it outlives the stream if nobody closes that.
func (q queue) connections() progress.Progress {
	return q.g.Counts(q.g.Inbound.Without(q.Waiters).Where(isClient))
}

func isClient(c *cohort.Cohort) bool { return c.ParksOn.IsIO() || c.Duty == cohort.Session || c.Idle() }

// outlivesCreators reports whether a library's own tasks are left by calls that have returned.
func (q queue) outlivesCreators() bool {
	return !q.lead.InApp() && q.lead.Kind == graph.Goroutine && q.lead.Duty == cohort.UnknownDuty && !q.lead.Site.BelongsTo(catalog.AboutServer) &&
		q.g.Lineage(q.Waiters).Known && q.g.Lineage(q.Waiters).Orphaned
}

// leftOpen reports whether c is the watcher of something that its creator must close.
func leftOpen(c *cohort.Cohort) bool {
	entry := c.Has(catalog.Companion)
	return entry != nil && entry.Remedy != ""
}

// leaves reports whether the series shows that the tasks do end.
func (q queue) leaves() bool { return q.Size == progress.Draining || q.Motion == progress.Moving }

// unclosed judges the shapes that the catalog knows as left by a forgotten close.
func (q queue) unclosed() Strain {
	old := q.Oldest >= threshold.VeryLong
	switch shape := q.lead.Has(catalog.Stranded); {
	case q.leaves():
	case shape != nil:
		// A body that is being read looks the same, but has a reader, who may be passing a part of it on.
		unread := q.Now() - q.g.Where(func(c *cohort.Cohort) bool { return c.RelatedTo(shape) || c.Purpose == callstack.ForOutput }).Count()
		return Strain{AlarmIf(unread >= threshold.VeryLongQueue || unread >= threshold.Several && old, None), Unclosed}
	case leftOpen(q.lead):
		return Strain{AlarmIf(q.Now() >= threshold.Several && old && q.Accumulated() && q.g.Lineage(q.Waiters).Orphaned, None), Unclosed}
	}
	return Strain{}
}

// orphaned judges goroutines that wait for what only their creator would give.
func (q queue) orphaned() Strain {
	purpose := q.lead.Purpose
	if q.lead.Kind != graph.Goroutine || q.leaves() || q.awaited() || q.Now() < 2 || !purpose.Owed() || purpose.Outside() {
		return Strain{}
	}
	if q.Kind != waitgraph.Signal && len(q.holders()) > 0 && (q.holdersStuck() || q.relation().Structural() && (q.Motion != progress.Stuck || q.Left > 0)) {
		return Strain{} // They are a queue.
	}
	lineage, old := q.g.Lineage(q.Waiters), q.Oldest >= threshold.VeryLong
	if purpose == callstack.ForResult {
		childless := q.g.Now.Evidence.Has(graph.Creators) && len(q.holders()) == 0
		return Strain{AlarmIf(childless && q.Now() >= threshold.LongQueue && q.Accumulated() && (lineage.Orphaned || old) && !q.besideCopies(), None), Orphaned}
	}
	var sure bool
	switch {
	case lineage.Orphaned:
		// Before Go 1.21 no dump shows that many calls started them, and it takes a receiver that is nowhere.
		manyCalls := lineage.Parents >= threshold.LongQueue || !lineage.Known && q.lead.Wait == graph.WaitSend && !q.awaited() && len(q.holders()) == 0
		sure = q.Now() >= threshold.Several && old || q.Now() >= threshold.LongQueue && q.Accumulated() || q.Now() >= threshold.Many && manyCalls
	case q.Accumulated() && q.Now() >= threshold.Many && (lineage.Living.MaxAge() == 0 || old):
		sure = true // A goroutine that serves a connection outlives its requests.
	case old:
		// Senders that a live main started once are generators, unless it waits for them to end.
		sure = lineage.Living.Any(func(parent *cohort.Cohort) bool {
			return parent.MaxAge.Duration() >= threshold.VeryLong && (parent.Wait == graph.WaitJoin || parent.Wait.IsLock() || lineage.Parents >= threshold.Several)
		})
	}
	return Strain{AlarmIf(sure, HintIf(q.Points() == 1 && q.Now() >= threshold.Many && q.Kind == waitgraph.Queue)), Orphaned}
}

// besideCopies reports whether the same function has started as many other tasks, which these may be waiting for.
func (q queue) besideCopies() bool {
	return q.g.Where(func(c *cohort.Cohort) bool {
		return c.Starter.Func == q.lead.Starter.Func && q.g.Awaited(c) != q.Resource
	}).Count() >= q.Now()
}

// copies judges background tasks by their number: each belongs to an object that was made and never closed.
func (q queue) copies() Strain {
	lead := q.lead
	if q.Now() < threshold.Many || q.leaves() || lead.Purpose.Owed() || lead.Purpose == callstack.Computing || lead.Duty == cohort.Request || lead.Duty == cohort.Session {
		return Strain{}
	}
	// A count that does not change, or has stopped doing so, is configuration.
	changes := q.Points() == 1 || q.Growth() > 0 && q.Now() > q.Before() || q.Now() >= threshold.Vast/2
	if lead.Is(catalog.Client) {
		return Strain{AlarmIf(changes, Hint), Copies}
	}
	if lead.Idle() || lead.Inbound || q.g.Sessions*threshold.Few >= q.Now() || !q.eachHasAnOwner() {
		return Strain{}
	}
	// Waits that never age while others' do are woken by something: a ticker.
	ticking := q.Now() >= threshold.Vast && q.Oldest == 0 && q.g.Cohorts.MaxAge().Duration() >= threshold.VeryLong
	copies := threshold.VeryMany
	if q.Points() == 1 {
		copies *= 2 // Nothing shows whether they grow, and a program may keep one for each tenant or shard.
	}
	sure := changes && (ticking || q.Now() >= copies && !lead.InApp() && !lead.Starter.InApp() && lead.Kind != graph.Coroutine && q.g.Cohorts.Any((*cohort.Cohort).InApp))
	vast := q.Now() >= threshold.Vast && float64(q.Now()) >= threshold.NearlyAll*float64(q.g.Cohorts.Count())
	return Strain{AlarmIf(sure && (q.g.Now.Evidence.Has(graph.Identities) || vast), HintIf(q.Points() == 1 && (vast || q.Accumulated()))), Copies}
}

// eachHasAnOwner reports whether the tasks were started one at a time, as opposed to as the workers of one pool.
func (q queue) eachHasAnOwner() bool {
	if q.lead.Kind == graph.PlatformThread {
		unnumbered := 0
		for task := range q.Waiters.Tasks() {
			if _, numbered := q.g.Now.Tasks[task].Name.Serial(); !numbered {
				unnumbered++
			}
		}
		// A pool that grows without bound gives each endless job a thread.
		return 2*unnumbered > q.Now() || q.lead.Is(catalog.PoolWorker) && q.lead.Purpose == callstack.ForTime
	}
	lineage := q.g.Lineage(q.Waiters)
	return !q.g.Now.Evidence.Has(graph.Identities) || q.eachHasATimer() || lineage.Orphaned && (lineage.Parents >= threshold.Several || lineage.Parents > 1 && q.Accumulated() || !lineage.Known || q.Now() >= threshold.Vast)
}

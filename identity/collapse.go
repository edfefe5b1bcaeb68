package identity

import "taskdump/graph"

// A count collapses if it falls to a fraction of itself, and by more tasks than come and go anyway.
const (
	collapseFactor = 4
	collapseTasks  = 50
)

// Collapses returns the places in a series at which the process may have restarted although no dump
// shows it: the tasks were many in two snapshots or more, and then are few. That is all that a
// profile shows of a restart, but a backlog that clears looks the same. A burst in one snapshot is none.
func Collapses(series []*graph.Snapshot) []int {
	var places []int
	runs := map[graph.Evidence][]*graph.Snapshot{} // by the kinds of task that they count
	for i, now := range series {
		allListed := now.Evidence & graph.AllTasks
		if allListed == 0 || now.Partial {
			continue
		}
		if run := runs[allListed]; len(run) >= 2 && collapsed(run[len(run)-2], run[len(run)-1], now) {
			places = append(places, i)
			clear(runs)
		}
		runs[allListed] = append(runs[allListed], now)
	}
	return places
}

func collapsed(earlier, last, now *graph.Snapshot) bool {
	few := now.Total()
	if last.Total() < max(collapseFactor*few, few+collapseTasks) || earlier.Total() < 2*few {
		return false
	}
	// A process that has lived on has a task that is younger than most of those that went.
	was, is := HighestID(last), HighestID(now)
	return was == 0 || 2*is < was
}

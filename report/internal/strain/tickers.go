package strain

import "taskdump/graph"

// eachHasATimer reports whether memory shows that every task waits on a timer of its own, and on no channel that
// another waits on. The workers of one pool would share theirs.
func (q queue) eachHasATimer() bool {
	seen := map[graph.Address]bool{}
	for task := range q.Waiters.Tasks() {
		timed := false
		for _, channel := range q.g.Now.ChannelsOf(task) {
			if seen[channel.Address] {
				return false
			}
			seen[channel.Address], timed = true, timed || channel.Timer
		}
		if !timed {
			return false
		}
	}
	return len(seen) > 0
}

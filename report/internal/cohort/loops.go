package cohort

import (
	"slices"

	"taskdump/graph"
	"taskdump/report/catalog"
	"taskdump/report/internal/callstack"
)

// selectorLoop stands for the event loops that the catalog does not know.
var selectorLoop = &catalog.Entry{Name: "event loop", Role: catalog.MustNotBlock}

// findSelectors notes the functions from which a library's idle threads wait for many sockets at once. A
// thread that has gone from there into the application keeps all of its sockets waiting.
func (p *Process) findSelectors() {
	p.selectors = map[*callstack.Func]bool{}
	for _, c := range p.Ever {
		if c.Hold != graph.HoldsThread || c.Wait != graph.WaitPoll || !c.Idle() || c.InApp() {
			continue
		}
		for _, f := range c.Inner(2) {
			p.selectors[f.Func] = (f == c.Top || f != c.Entry) && !f.IsRuntime() && !c.Top.Does(catalog.AboutAccept)
		}
	}
}

// Loop returns the event loop that c blocks: it runs on the loop's thread, and is not the loop's own code.
func (p *Process) Loop(c *Cohort) *catalog.Entry {
	if c.Idle() || c.Hold == graph.HoldsNothing && c.Kind != graph.Goroutine {
		return nil
	}
	for _, hit := range c.Hits {
		if hit.Role != catalog.MustNotBlock || hit.Related || !hit.Allows(c.ParksOn) {
			continue
		}
		named := len(hit.Threads) == 0 || slices.ContainsFunc(c.Tasks(), func(task graph.TaskIndex) bool {
			return hit.AllowsThread(p.Symbols.Name(p.Now.Tasks[task].Name))
		})
		calledBack := c.SiteDepth < hit.Depth && c.Site.Module != c.At(hit.Depth).Module && !c.Site.IsRuntime()
		if named && (calledBack && (c.InApp() || c.Parked()) || c.Purpose.Owed() && c.Kind != graph.Goroutine) {
			return hit.Entry
		}
	}
	if c.InApp() && c.Parked() && c.AnyCaller(func(f *callstack.Frame) bool { return p.selectors[f.Func] }) {
		return selectorLoop
	}
	return nil
}

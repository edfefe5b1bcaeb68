package cohort_test

import (
	"testing"

	"taskdump/graph"
	"taskdump/report/internal/cohort"
	"taskdump/report/internal/sketch"
)

func TestTasksThatDifferOnlyInALibraryAreTwoCohorts(t *testing.T) {
	p := sketch.Cohorts(graph.Goroutine,
		sketch.Tasks{Wait: graph.WaitLock, IDs: "1-3", Frames: "x.io/log.(*Sink).Write@v1:65 main.sell:9"},
		sketch.Tasks{Wait: graph.WaitLock, IDs: "4", Frames: "x.io/log.(*Sink).Write@v1:70 main.sell:9"})
	if len(p.Cohorts) != 2 || len(p.Cohorts.BySite()) != 1 {
		t.Errorf("got %d cohorts at %d sites", len(p.Cohorts), len(p.Cohorts.BySite()))
	}
}

func TestDuties(t *testing.T) {
	const serve = " net/http.serverHandler.ServeHTTP net/http.(*conn).serve"
	for want, tasks := range map[cohort.Duty]sketch.Tasks{
		cohort.Idle:        {Wait: graph.WaitNetwork, Frames: "bufio.(*Reader).Peek net/http.(*conn).serve"},
		cohort.Session:     {Wait: graph.WaitSelect, Frames: "main.streamEvents main.route" + serve},
		cohort.Request:     {Wait: graph.WaitSelect, Frames: "main.price main.route" + serve},
		cohort.Bottleneck:  {Wait: graph.WaitJoin, Frames: "main.(*Store).Close main.main"},
		cohort.UnknownDuty: {Wait: graph.WaitJoin, Frames: "main.(*Store).WaitForShutdown main.main"},
	} {
		tasks.IDs = "1"
		if got := sketch.Cohorts(graph.Goroutine, tasks).Cohorts[0].Duty; got != want {
			t.Errorf("%s has duty %d, want %d", tasks.Frames, got, want)
		}
	}
}

func TestWorkersOfAnUnknownPool(t *testing.T) {
	pool := func(idle string) *cohort.Workers {
		return sketch.Cohorts(graph.PlatformThread,
			sketch.Tasks{Wait: graph.WaitNetwork, IDs: "1-9", Name: "job-", Frames: "com.shop.Sync.query org.cron.Worker.run:20"},
			sketch.Tasks{Wait: graph.WaitCondition, IDs: idle, Name: "job-", Frames: "java.lang.Object.wait org.cron.Worker.run:12"},
			sketch.Tasks{Wait: graph.WaitCondition, IDs: "20", Name: "timer-", Frames: "java.lang.Object.wait org.cron.Worker.run:12"},
		).Workers(0)[0]
	}
	if w := pool(""); !w.Full() || w.Size != 9 {
		t.Errorf("with no idle worker: %+v", w)
	}
	if w := pool("10"); w.Full() || w.Spare != 1 {
		t.Errorf("with one: %+v", w)
	}
}

func TestLineage(t *testing.T) {
	for parent, orphaned := range map[graph.TaskID]bool{1: false, 99: true} {
		p := sketch.Cohorts(graph.Goroutine,
			sketch.Tasks{Wait: graph.WaitSend, IDs: "2-9", Parent: parent, Frames: "main.fetch.func1"},
			sketch.Tasks{Wait: graph.WaitJoin, IDs: "1", Frames: "main.fetch"})
		if l := p.Lineage(p.Cohorts[:1]); l.Orphaned != orphaned || l.Parents != 1 {
			t.Errorf("with parent %d: %+v", parent, l)
		}
	}
}

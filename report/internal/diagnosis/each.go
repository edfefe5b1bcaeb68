package diagnosis

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"taskdump/graph"
)

// Each diagnoses the processes of one incident. Once ctx is done, the rest get empty diagnoses.
func Each(ctx context.Context, processes []*graph.Process, options Options) []*Diagnosis {
	diagnoses := make([]*Diagnosis, len(processes))
	inParallel(len(processes), func(i int) {
		if diagnoses[i] = new(Diagnosis); ctx.Err() == nil {
			diagnoses[i] = Run(processes[i], options, len(processes) > 1)
		}
	})
	return diagnoses
}

// inParallel passes a panic on to its caller's goroutine, where a server can recover from it.
func inParallel(count int, work func(int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() (err error) {
			defer func() {
				if bug := recover(); bug != nil {
					err = fmt.Errorf("%v\n\n%s", bug, debug.Stack())
				}
			}()
			work(i)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

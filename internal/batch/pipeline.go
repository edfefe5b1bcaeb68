package batch

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// A task is work that can run beside others.
type task[T any] func(context.Context) (T, error)

// inOrder runs tasks on some workers, and yields their results in the order of the tasks. The
// workers run no more than that many tasks ahead of the consumer. The first error is the last thing yielded,
// and nothing is still running when the sequence ends.
func inOrder[T any](ctx context.Context, workers, ahead int, tasks iter.Seq2[task[T], error]) iter.Seq2[T, error] {
	type job struct {
		run    task[T]
		result chan T
	}
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		group, failed := errgroup.WithContext(ctx)
		queue, pending := make(chan job, ahead), make(chan job, ahead)
		group.Go(func() error {
			defer close(queue)
			defer close(pending)
			for run, err := range tasks {
				if err != nil {
					return err
				}
				j := job{run, make(chan T, 1)}
				for _, to := range []chan job{pending, queue} {
					select {
					case to <- j:
					case <-failed.Done():
						return failed.Err()
					}
				}
			}
			return nil
		})
		for range workers {
			group.Go(func() error {
				for j := range queue {
					if err := failed.Err(); err != nil {
						return err
					}
					result, err := j.run(failed)
					if err != nil {
						return err
					}
					j.result <- result
				}
				return nil
			})
		}
	results:
		for j := range pending {
			select {
			case result := <-j.result:
				if !yield(result, nil) {
					cancel()
					_ = group.Wait() // The consumer has its own reason to stop.
					return
				}
			case <-failed.Done():
				break results
			}
		}
		if err := group.Wait(); err != nil || ctx.Err() != nil {
			var none T
			yield(none, cmp.Or(err, ctx.Err()))
		}
	}
}

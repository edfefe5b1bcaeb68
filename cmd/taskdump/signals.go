package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"taskdump/internal/capture"
)

// beginCapture announces a capture and takes over the signals. The first ends the series in good order, and
// a later one cancels the context. Neither ends the program, which has files to remove.
func beginCapture(ctx context.Context, options *capture.Options) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	signals, stop := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // It is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		var first time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
			}
			if first.IsZero() {
				first = time.Now()
				close(stop)
				complain("stopping, and keeping what came; Ctrl-C again gives up")
			} else if time.Since(first) > time.Second { // Programs such as timeout send one signal twice.
				cancel(errors.New("interrupted"))
			}
		}
	}()
	if options.Stop = stop; options.Count > 1 {
		complain(fmt.Sprintf("taking %d snapshots, %s apart; Ctrl-C ends the series early", options.Count, options.Interval))
	}
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// untilSignal returns a context that SIGINT or SIGTERM cancels. A second signal ends the program at once.
func untilSignal(ctx context.Context) (_ context.Context, release func()) {
	ctx, release = signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, release)
	return ctx, release
}

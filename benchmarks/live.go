//go:build linux

package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

const liveHead = "| Way | Time | × taskdump | Peak memory | Longest pause of the process |\n|---|--:|--:|--:|--:|\n"

// liveTable reads one running process in three ways, in turns.
func (b bench) liveTable() (string, error) {
	service, err := startService(b.dir)
	if err != nil {
		return "", err
	}
	defer service.orders.Close()
	b.environment = []string{"DUMP_URL=" + service.url}
	ways := []struct {
		row
		samples []sample
		pauses  []time.Duration
	}{
		{row: row{name: "`taskdump analyze --pid N --count 1`", script: analyzeLive.script, tasks: serviceTasks}},
		{row: row{name: "The process's own `debug=2` dump", script: ownDump.script, elsewhere: true, outputHas: "^goroutine "}},
		{row: row{name: "`dlv attach`, `goroutines -t`", outputHas: `^\[1000.. goroutines\]`, script: `dlv attach --allow-non-terminal-interactive "$1" <<-EOF
			goroutines -t
			quit
			n
			EOF`}},
	}
	for range b.runs {
		for i := range ways {
			way := &ways[i]
			_, resetErr := service.longestPause()
			s, runErr := b.run(way.script, service.pid)
			pause, err := service.longestPause()
			if err := errors.Join(resetErr, runErr, err, b.checkOutput(way.row)); err != nil {
				return "", fmt.Errorf("%s: %w", way.name, err)
			}
			way.samples, way.pauses = append(way.samples, s), append(way.pauses, pause)
		}
	}
	table := liveHead
	for _, way := range ways {
		s, peak := median(way.samples), ""
		if !way.elsewhere {
			peak = humanize.IBytes(s.peak)
		}
		slices.Sort(way.pauses)
		table += fmt.Sprintf("| %s | %.2f s | %.1f | %s | %.3f s |\n", way.name, s.wall.Seconds(), s.wall.Seconds()/median(ways[0].samples).wall.Seconds(),
			peak, way.pauses[len(way.pauses)/2].Seconds())
	}
	return table, nil
}

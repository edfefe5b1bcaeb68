package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// The diagnostic commands that not every JDK has.
const (
	dumpToFile = "Thread.dump_to_file"
	scheduler  = "Thread.vthread_scheduler"
	jfrStart   = "JFR.start"
)

// To name the owners of java.util.concurrent locks, the JVM walks its whole heap while it is paused.
// Past this much memory the pause can be over half a second.
const maxHeapWalk = 2 << 30

const (
	jstackFile    = "threads.txt"
	threadsFile   = "threads.json"
	schedulerFile = "scheduler.txt"
)

// A jvm is a HotSpot process on this machine.
type jvm struct {
	*series
	process  *process
	commands []string // those that it knows
	agent    *scratch // holds its jar, once that is needed

	lastCommand string
	ended       error // says when, once the JVM is found to have ended

	walksHeap       bool   // it stays so, to spare the pause of finding out again
	scheduled       bool   // it has virtual threads; to ask another about its scheduler would start one
	printsElsewhere bool   // its coroutines did not come to its standard output, so they are not awaited again
	recording       string // the name of ours, once the JVM has been asked to start it

	samples    int  // that a [Sampler] has taken
	hadVirtual bool // one of them showed that it uses virtual threads
}

// attach asks the JVM what it can do.
func attach(ctx context.Context, s *series, p *process) (source, error) {
	j := &jvm{series: s, process: p}
	help, err := j.jcmd(ctx, "help")
	if err != nil {
		return nil, err
	}
	j.commands = strings.Fields(string(help))
	return j, nil
}

func (j *jvm) knows(command string) bool { return slices.Contains(j.commands, command) }

var errEnded = errors.New("the JVM ended")

// jcmd runs one diagnostic command. If that fails, the output is what came until then.
func (j *jvm) jcmd(ctx context.Context, command ...string) (output []byte, err error) {
	if j.ended == nil && j.lastCommand != "" && j.process.hasEnded() {
		j.ended = fmt.Errorf("%w between taskdump's commands, after it had answered %s", errEnded, j.lastCommand)
	}
	if j.ended != nil {
		return nil, j.ended
	}
	j.lastCommand = command[0]
	err = within(ctx, j.Timeout, func(ctx context.Context) error {
		output, err = j.process.execute(ctx, command)
		return err
	})
	if errors.Is(err, errEnded) {
		j.ended = fmt.Errorf("%w during taskdump's command %s, which may be the cause; see its log, "+
			"and any hs_err_pid file in its working folder", errEnded, command[0])
		return output, j.ended
	}
	return output, err
}

// snapshot takes both dumps, since only one lists virtual threads and only the other names all lock
// owners. That one comes first, because the JVM needs no free heap to write it.
func (j *jvm) snapshot(ctx context.Context, m *moment) error {
	j.say("taking thread dumps; each one pauses the JVM while it prints its platform threads")
	jstack, err := j.printThreads(ctx, m)
	if err != nil {
		return err
	}
	j.scheduled = hasScheduler(jstack)
	if j.depth == cheapest {
		return j.sampleVirtualThreads(ctx, m, jstack)
	}
	j.collectCoroutines(ctx, m, jstack)
	if err := j.listVirtualThreads(ctx, m, jstack); err != nil {
		return err
	}
	if j.walksHeap || j.isStopped() || !m.hasLine(jstackFile, waitsForOwnedLock) && !m.hasLine(threadsFile, waitsForOwnedLock) {
		return nil
	}
	if memory := j.process.memory(); memory > maxHeapWalk && !j.Full {
		j.say("threads wait for a java.util.concurrent lock, but naming its owner would pause a JVM of over %s for too long (--full overrides)",
			humanize.IBytes(maxHeapWalk))
		return nil
	}
	j.say("threads wait for a java.util.concurrent lock; to name its owner, each dump now pauses the JVM while it walks its heap")
	j.walksHeap = true
	_, err = j.printThreads(ctx, m)
	return err
}

func (j *jvm) printThreads(ctx context.Context, m *moment) ([]byte, error) {
	command := []string{"Thread.print"}
	if j.walksHeap {
		command = append(command, "-l")
	}
	output, err := j.jcmd(ctx, command...)
	if !bytes.Contains(output, []byte("Full thread dump")) {
		return nil, cmp.Or(err, complaint("the JVM", output))
	}
	return output, m.save(jstackFile, endingIn(bytes.NewReader(j.process.withSockets(output)), err))
}

// waitsForOwnedLock reports whether a line is a frame inside a lock that can have an owner.
func waitsForOwnedLock(line []byte) bool {
	_, frame, _ := bytes.Cut(line, []byte("java.util.concurrent.locks.Reentrant"))
	return bytes.Contains(frame, []byte("Lock.lock")) || bytes.Contains(frame, []byte("Lock.tryLock"))
}

func (j *jvm) finish(ctx context.Context, last *moment, how ending) error {
	if how != failed && j.scheduled && j.knows(scheduler) {
		output, err := j.jcmd(ctx, scheduler)
		if err == nil && bytes.Contains(output, []byte("parallelism")) {
			err = last.save(schedulerFile, bytes.NewReader(output))
		}
		if err != nil && j.ended == nil {
			j.say("no account of the virtual-thread scheduler: %v", err)
		}
	}
	if j.recording != "" && j.ended == nil {
		j.endRecording(ctx, last)
	}
	if j.agent != nil {
		j.agent.stays = j.agent.stays && j.ended == nil
		j.discard(j.agent)
	}
	return j.ended
}

// newScratch makes a folder in the JVM's own temporary one. Each lasts only for a command, so that
// nothing is left behind if taskdump is killed while it waits.
func (j *jvm) newScratch() (*scratch, error) {
	temp, err := j.process.openTemp()
	if err == nil {
		var folder *scratch
		if folder, err = newScratch(j.process, temp, j.process.temp()); err == nil {
			return folder, nil
		}
	}
	return nil, toolError(fmt.Sprintf("making a folder for the JVM to write in: %v", err))
}

func (j *jvm) discard(folder *scratch) {
	if err := folder.close(); err != nil {
		j.say("files are left in the JVM's temporary folder: %v", err)
	}
}

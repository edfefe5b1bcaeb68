package capture

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// FindRunning describes one process.
func FindRunning(pid int) (Running, error) {
	target, err := PID(pid)
	if err != nil {
		return Running{}, err
	}
	p := &process{pid: pid}
	p.started = p.stat(startTimeField)
	arguments, _ := os.ReadFile(p.file("cmdline"))
	folder, _ := os.Readlink(p.file("cwd")) // Another user's is not shown.
	user := p.status().first("Uid")
	var uptime unix.Timespec
	if p.hasEnded() || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return Running{}, errors.New("there is no such process")
	}
	const tick = 10 * time.Millisecond // USER_HZ
	ticks, _ := strconv.ParseInt(p.started, 10, 64)
	program, _, _ := strings.Cut(string(arguments), "\x00")
	program, _, _ = strings.Cut(path.Base(program), " ") // A program may write anything over its arguments.
	target.started = p.started
	return Running{
		Target: target, PID: pid, Program: program,
		Command: xxhash.Sum64(fmt.Appendf(nil, "%s\x00%s\x00%s", user, folder, arguments)),
		Age:     time.Duration(uptime.Nano()) - time.Duration(ticks)*tick,
	}, nil
}

// AllRunning lists the processes but for this one.
func AllRunning() ([]Running, error) {
	procs, err := procfs.AllProcs()
	var all []Running
	for _, proc := range procs {
		if running, err := FindRunning(proc.PID); err == nil && proc.PID != os.Getpid() {
			all = append(all, running)
		}
	}
	return all, err
}

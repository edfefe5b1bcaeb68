package capture

import (
	"net"
	"os"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// freeze returns once the kernel has stopped the process.
func freeze(t *testing.T, p *os.Process) {
	t.Helper()
	check(t, p.Signal(syscall.SIGSTOP))
	for (&process{pid: p.Pid}).status().first("State") != "T" {
		time.Sleep(time.Millisecond)
	}
}

// Go catches SIGQUIT and then exits, so jcmd's own test for a handler lets the signal through.
func TestGoProcessIsNotSignalled(t *testing.T) {
	address, service := goService(t, "1")
	wantError(t, captureOne(t, pidTarget(t, service.Pid), quick(1)).Err, "not a JVM")

	// The second guard is for a program that has loaded the JVM's library but runs no JVM.
	loaded := &process{pid: service.Pid, innerPID: strconv.Itoa(service.Pid), uid: os.Geteuid()}
	loaded.started = loaded.startTime()
	_, err := loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, "left alone")

	// It holds too if a killed JVM that had this pid has left its socket behind.
	if !loaded.hasSocket() {
		dead, err := net.ListenUnix("unix", &net.UnixAddr{Name: loaded.socket(), Net: "unix"})
		check(t, err)
		dead.SetUnlinkOnClose(false)
		check(t, dead.Close())
		defer os.Remove(loaded.socket())
	}
	_, err = loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, "left alone")

	// The third is for a pid that has gone to another program.
	loaded.counters, loaded.started = true, "1"
	_, err = loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, errEnded.Error())

	check(t, captureOne(t, urlTarget(t, address), quick(1)).Err)
}

func TestAbsentPID(t *testing.T) {
	const pastLargestPID = 1<<22 + 1
	wantError(t, captureOne(t, pidTarget(t, pastLargestPID), quick(1)).Err, "no such process")
}

func TestFrozenGoProcessTimesOut(t *testing.T) {
	address, service := goService(t, "1")
	freeze(t, service)
	options := quick(3)
	options.Timeout = 200 * time.Millisecond
	wantError(t, captureOne(t, urlTarget(t, address), options).Err, "no whole answer within 200ms")
}

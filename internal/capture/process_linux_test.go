package capture

import (
	"math"
	"net"
	"os"
	"path/filepath"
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

// asJVM takes any process for one that has loaded HotSpot.
func asJVM(pid int) *process {
	p := &process{pid: pid, innerPID: strconv.Itoa(pid), uid: os.Geteuid(), counters: "/absent"}
	p.started = p.stat(startTimeField)
	return p
}

// listenAs opens the attach socket of a process that the test has started.
func listenAs(t *testing.T, p *process) *net.UnixListener {
	t.Helper()
	path := "/tmp/.java_pid" + p.innerPID
	_ = os.Remove(path)
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	check(t, err)
	t.Cleanup(func() { _, _ = socket.Close(), os.Remove(path) })
	return socket
}

// Go catches SIGQUIT and then exits, so jcmd's own test for a handler lets the signal through.
func TestGoProcessIsNotSignalled(t *testing.T) {
	address, service := goService(t, "1")

	// This guard is for a program that has loaded the JVM's library.
	loaded := asJVM(service.Pid)
	_, err := loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, "left alone")
	wantError(t, loaded.printCoroutines(), "would end it")

	// It holds too if a killed JVM that had this pid has left its socket behind.
	socket := listenAs(t, loaded)
	_, err = loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, "another process has")
	socket.SetUnlinkOnClose(false)
	check(t, socket.Close())
	_, err = loaded.execute(t.Context(), []string{"help"})
	wantError(t, err, "left alone")

	// The third is for a pid that has gone to another program.
	loaded.started = "1"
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

func TestMemoryLimit(t *testing.T) {
	for _, c := range []struct {
		groups string
		files  map[string]string
		want   uint64
	}{
		{"0::/system.slice/shop\n", map[string]string{"system.slice/shop/memory.max": "max", "system.slice/memory.max": "300"}, 300},
		{"0::/../../pod/shop\n", map[string]string{"memory.max": "200"}, 200},
		{"5:pids:/shop\n4:memory:/shop\n", map[string]string{"memory/shop/memory.limit_in_bytes": "100"}, 100},
		{"0::/\n", nil, math.MaxUint64},
	} {
		mount := t.TempDir()
		for name, limit := range c.files {
			check(t, os.MkdirAll(filepath.Join(mount, filepath.Dir(name)), privateFolder))
			check(t, os.WriteFile(filepath.Join(mount, name), []byte(limit+"\n"), privateFile))
		}
		if got := memoryLimit(c.groups, mount); got != c.want {
			t.Errorf("%q: got %d, want %d", c.groups, got, c.want)
		}
	}
}

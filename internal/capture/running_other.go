//go:build !linux

package capture

import "errors"

// FindRunning knows only the pid here.
func FindRunning(pid int) (Running, error) {
	target, err := PID(pid)
	return Running{Target: target, PID: pid, Program: "java"}, err
}

// AllRunning works only on Linux.
func AllRunning() ([]Running, error) { return nil, errors.New("processes are listed only on Linux") }

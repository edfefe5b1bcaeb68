package capture

import "time"

// A Running is a process on this machine. Its target means no later process with the same pid.
type Running struct {
	Target
	PID     int
	Program string        // the last part of the name by which it was started
	Command uint64        // a hash of its user, working folder and arguments, which a restart leaves the same
	Age     time.Duration // since it started
}

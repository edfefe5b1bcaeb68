//go:build unix

package watch

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// lockFolder keeps a second watcher out. It makes no file, so it works on a full disk, and ends with the process.
func lockFolder(dir string) (io.Closer, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Some network file systems have no such locks, and are used without.
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another taskdump watch is using %s", dir), folder.Close())
	}
	return folder, nil
}

// freeSpace is zero if it is not known.
func freeSpace(dir string) int64 {
	var usage unix.Statfs_t
	if unix.Statfs(dir, &usage) != nil {
		return 0
	}
	return int64(usage.Bavail) * int64(usage.Bsize) //nolint:unconvert // The types differ between systems.
}

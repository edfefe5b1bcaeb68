//go:build !unix

package watch

import (
	"io"
	"os"
)

// lockFolder keeps no second watcher out here.
func lockFolder(dir string) (io.Closer, error) { return os.Open(dir) }

// freeSpace is not known here, so no reserve is held.
func freeSpace(string) int64 { return 0 }

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
)

const (
	// A graph has few pointers, so a collection is cheap, and the heap need not double before the next.
	gcPercent    = 40
	ballastSize  = 48 << 20
	hugeHeapSize = 128 << 20 // the part of the heap that gets huge pages
)

// ballast is never touched, so it takes no memory. It keeps the collector from running every few
// megabytes while the heap is small.
var ballast []byte //nolint:unused // Being there is its use.

// prepareHeap suits the collector to a command, unless the user has set it.
func prepareHeap(command *cobra.Command, _ []string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1) // Neither of the large allocations should start a collection.
	defer debug.SetGCPercent(gcPercent)
	ballast = make([]byte, ballastSize)
	// The first touch of each small page takes a fifth of the time of an analysis. Commands that stay
	// keep such pages, which can go back to the system one by one.
	if slices.Contains([]string{"analyze", "diff", "tasks", "upload"}, command.Name()) && adviseHugePages(hugeHeapSize) {
		runtime.GC()
	}
}

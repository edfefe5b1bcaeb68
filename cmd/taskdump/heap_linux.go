package main

import "golang.org/x/sys/unix"

// adviseHugePages asks for huge pages under a stretch of the heap, and leaves it untouched as garbage.
// Once that is collected, the next allocations lie in it.
func adviseHugePages(size int) bool {
	return unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) == nil
}

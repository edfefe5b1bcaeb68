package capture

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/dustin/go-humanize"
)

// The flight recorder needs memory to load. A JVM that has none to give throws OutOfMemoryError, on
// which many are set to exit, or is killed at its container's limit. These are twice the need or more.
const (
	recorderHeap      = 16 << 20
	recorderMetaspace = 16 << 20
	recorderMemory    = 96 << 20

	// No collector can use all of a large heap, so it is full with one part in this many still free.
	unusableHeapPart = 20
)

// checkHeadroom fails if loading the flight recorder could exhaust the JVM's memory.
func (j *jvm) checkHeadroom(ctx context.Context) error {
	if left := j.process.spareMemory(); left < recorderMemory {
		return tooLittle(left, "memory under its container's or service's limit")
	}
	flags, err := j.jcmd(ctx, "VM.flags")
	if err != nil {
		return err
	}
	usage, err := j.jcmd(ctx, "GC.heap_info")
	if err != nil {
		return err
	}
	if maxMetaspace.Match(flags) && !usedMetaspace.Match(usage) { // From JDK 25 on.
		more, err := j.jcmd(ctx, "VM.metaspace", "basic")
		if err != nil {
			return err
		}
		usage = append(usage, more...)
	}
	return checkUsage(flags, usage)
}

var (
	maxHeap      = regexp.MustCompile(`-XX:MaxHeapSize=(\d+)`)
	maxYoung     = regexp.MustCompile(`-XX:MaxNewSize=(\d+)`)
	maxMetaspace = regexp.MustCompile(`-XX:MaxMetaspaceSize=(\d+)`)

	usedOld       = regexp.MustCompile(`(?m)^ *(?:[Tt]enured|ParOldGen|PSOldGen|concurrent mark-sweep).* used (\d+[KMG])`)
	usedHeap      = regexp.MustCompile(`(?m)^ *(?:garbage-first heap|ZHeap).* used (\d+[KMG])|committed, (\d+[KMG]) used`)
	usedMetaspace = regexp.MustCompile(`(?m)^ *Metaspace +used .*committed (\d+[KMG])`)
)

// checkUsage compares the limits in VM.flags with the use in GC.heap_info.
func checkUsage(flags, usage []byte) error {
	limit, used := sizeIn(flags, maxHeap), sizeIn(usage, usedHeap)
	if usedOld.Match(usage) { // Where the young generation is apart, it is often full of garbage.
		limit, used = spare(limit, sizeIn(flags, maxYoung)), sizeIn(usage, usedOld)
	}
	if left := spare(limit, used); limit > 0 && left < max(recorderHeap, limit/unusableHeapPart) {
		return tooLittle(left, "heap")
	}
	if left := spare(sizeIn(flags, maxMetaspace), sizeIn(usage, usedMetaspace)); maxMetaspace.Match(flags) && left < recorderMetaspace {
		return tooLittle(left, "metaspace")
	}
	return nil
}

func tooLittle(left uint64, of string) error {
	return fmt.Errorf("loading the recorder could end a JVM with only %s of free %s (--full overrides)", humanize.IBytes(left), of)
}

func spare(limit, used uint64) uint64 { return limit - min(limit, used) }

// sizeIn returns the bytes that a group of the pattern matches, as in 4096 or 4K, or else 0.
func sizeIn(text []byte, pattern *regexp.Regexp) uint64 {
	for i, size := range pattern.FindSubmatch(text) {
		if i == 0 || len(size) == 0 {
			continue
		}
		if bytes, err := strconv.ParseUint(string(size), 10, 64); err == nil {
			return bytes
		}
		bytes, _ := humanize.ParseBytes(string(size) + "iB")
		return bytes
	}
	return 0
}

package capture

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// memory returns the bytes that the process uses, which is the most that its heap can hold.
func (p *process) memory() uint64 { return p.status().bytes("VmRSS", "VmSwap", "HugetlbPages") }

// spareMemory returns the most by which the process can grow before its container or service is killed.
func (p *process) spareMemory() uint64 {
	groups, _ := os.ReadFile(p.file("cgroup"))
	return spare(memoryLimit(string(groups), p.file("root/sys/fs/cgroup")), p.status().bytes("RssAnon", "RssShmem"))
}

// memoryLimit returns the lowest limit on a control group and those above it. A container has its own
// group mounted in place of the topmost.
func memoryLimit(groups, mount string) uint64 {
	lowest := uint64(math.MaxUint64)
	for line := range strings.Lines(groups) {
		_, entry, _ := strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(entry, ":")
		file, ok := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller] // Versions 2 and 1.
		for group = filepath.Join("/", group); ok; group, ok = filepath.Dir(group), group != "/" {
			text, _ := os.ReadFile(filepath.Join(mount, controller, group, file))
			if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				lowest = min(lowest, limit)
			}
		}
	}
	return lowest
}

// bytes adds up fields that are given in kilobytes.
func (s status) bytes(fields ...string) (sum uint64) {
	for _, field := range fields {
		kilobytes, _ := strconv.ParseUint(s.first(field), 10, 64)
		sum += kilobytes << 10
	}
	return sum
}

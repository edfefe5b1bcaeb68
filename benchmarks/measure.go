//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/DataDog/gostackparse"
	"github.com/cespare/xxhash/v2"
	"github.com/dustin/go-humanize"
)

type bench struct {
	dir, taskdump string
	runs          int
}

// A sample is the cost of one run.
type sample struct {
	wall, cpu time.Duration
	peak      uint64
}

// roles are what this program does as a child of itself. A child's peak memory starts at its
// parent's, so the parent stays small by leaving even making inputs and reading reports to a child.
var roles = map[string]func(path string) error{}

func init() {
	roles["make"], roles["floor"], roles["gostackparse"], roles["count"] = makeInput, readAndHash, parseWithPeer, countTasks
}

// measure runs taskdump, the floor and the peer in turns, and returns a row of the table.
func (b bench) measure(r row) (string, error) {
	path := filepath.Join(b.dir, r.input)
	if _, err := b.run(`"$SELF" make "$1"`, path); err != nil {
		return "", err
	}
	command := r.command
	if command == "" {
		command = `analyze --format json "$1"`
	}
	var ours, floor, theirs []sample
	for range b.runs {
		for _, turn := range []struct {
			script  string
			samples *[]sample
		}{{`"$SELF" floor "$1"`, &floor}, {r.peer.script, &theirs}, {`"$TASKDUMP" ` + command, &ours}} {
			if turn.script == "" {
				continue
			}
			s, err := b.run(turn.script, path)
			if err != nil {
				return "", err
			}
			*turn.samples = append(*turn.samples, s)
		}
	}
	if err := b.checkCount(r); err != nil {
		return "", err
	}
	size, err := sizeOf(path)
	s, peer := median(ours), ""
	if len(theirs) > 0 {
		t := median(theirs)
		peer = fmt.Sprintf("%s %.2f s: **%.1f×**", r.peer.name, t.wall.Seconds(), t.wall.Seconds()/s.wall.Seconds())
	}
	return fmt.Sprintf("| %s | %s | %.3f s | %.2f s | %s | %.1f | %s |", r.name, humanize.Bytes(size), s.wall.Seconds(), s.cpu.Seconds(),
		humanize.Bytes(s.peak), s.wall.Seconds()/median(floor).wall.Seconds(), peer), err
}

func (b bench) output() string { return filepath.Join(b.dir, "output") }

func (b bench) run(script, path string) (sample, error) {
	self, err := os.Executable()
	if err != nil {
		return sample{}, err
	}
	if err := os.RemoveAll(b.output() + ".d"); err != nil {
		return sample{}, err
	}
	out, err := os.Create(b.output())
	if err != nil {
		return sample{}, err
	}
	defer out.Close()
	child := exec.Command("sh", "-c", "exec "+script, "sh", path)
	child.Env = append(os.Environ(), "SELF="+self, "TASKDUMP="+b.taskdump, "SCRATCH="+b.output()+".d")
	child.Stdout, child.Stderr = out, os.Stderr
	start := time.Now()
	if err := child.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w", script, err)
	}
	state := child.ProcessState
	return sample{time.Since(start), state.UserTime() + state.SystemTime(), uint64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10}, nil
}

// checkCount makes sure that the last run was not fast for having read too little.
func (b bench) checkCount(r row) error {
	if r.tasks == 0 {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	counted, err := exec.Command(self, "count", b.output()).Output()
	if string(counted) != fmt.Sprintln(r.tasks) {
		return errors.Join(fmt.Errorf("counted %q tasks of %d", counted, r.tasks), err)
	}
	return nil
}

func countTasks(path string) error {
	text, err := os.ReadFile(path)
	var report struct{ Processes []struct{ Tasks int } }
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	counted := 0
	for _, p := range report.Processes {
		counted += p.Tasks
	}
	fmt.Println(counted)
	return err
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return int(a.wall - b.wall) })
	return samples[len(samples)/2]
}

func eachFile(root string, visit func(path string, entry fs.DirEntry) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return visit(path, entry)
	})
}

func sizeOf(root string) (size uint64, err error) {
	err = eachFile(root, func(_ string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err == nil {
			size += uint64(info.Size())
		}
		return err
	})
	return size, err
}

// readAndHash is the floor: the least that any reader of lines must do, on one core.
func readAndHash(root string) error {
	var sum uint64
	buffer := make([]byte, 256<<10)
	err := eachFile(root, func(path string, _ fs.DirEntry) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		lines := bufio.NewScanner(file)
		lines.Buffer(buffer, 1<<30)
		for lines.Scan() {
			sum ^= xxhash.Sum64(lines.Bytes())
		}
		return lines.Err()
	})
	fmt.Println(sum)
	return err
}

func parseWithPeer(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	goroutines, problems := gostackparse.Parse(file)
	fmt.Println(len(goroutines), len(problems))
	return nil
}

//go:build linux

package main

import (
	"cmp"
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
)

type bench struct {
	dir, taskdump string
	runs          int
	environment   []string // for the scripts
}

// A sample is the cost of one run.
type sample struct {
	wall, cpu time.Duration
	peak      uint64
}

// roles are what this program does as a child of itself. A child's peak memory starts at its
// parent's, so the parent stays small by leaving even making inputs and reading reports to a child.
var roles = map[string]func(path string) error{}

func init() { roles["make"], roles["count"] = makeInput, countTasks }

// prepare makes the inputs that a row needs.
func (b bench) prepare(r row) error {
	for _, input := range []string{r.input, r.alsoReads, r.against.input} {
		if input == "" {
			continue
		}
		if _, err := b.run(`"$SELF" make "$1"`, filepath.Join(b.dir, input)); err != nil {
			return err
		}
	}
	return nil
}

// measure runs the yardstick and taskdump in turns.
func (b bench) measure(r row) (result, error) {
	path := filepath.Join(b.dir, r.input)
	size, err := sizeOf(path)
	if err != nil {
		return result{}, err
	}
	if r.input == "" {
		service, err := startService(b.dir)
		if err != nil {
			return result{}, err
		}
		defer service.orders.Close()
		path, b.environment = service.pid, append(b.environment, "DUMP_URL="+service.url)
	}
	r.against, r.script = cmp.Or(r.against, floor), cmp.Or(r.script, `"$TASKDUMP" `+cmp.Or(r.arguments, analyze))
	var ours, theirs []sample
	for range b.runs {
		their, theirErr := b.run(r.against.script, path)
		our, ourErr := b.run(r.script, path)
		if err := errors.Join(theirErr, ourErr); err != nil {
			return result{}, err
		}
		ours, theirs = append(ours, our), append(theirs, their)
	}
	return result{r, size, median(ours), median(theirs)}, b.checkOutput(r)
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
	child.Env = slices.Concat(os.Environ(), b.environment, []string{"SELF=" + self, "TASKDUMP=" + b.taskdump, "INPUTS=" + b.dir, "SCRATCH=" + b.output() + ".d"})
	child.Stdout, child.Stderr = out, os.Stderr
	start := time.Now()
	if err := child.Run(); err != nil {
		return sample{}, fmt.Errorf("%s: %w", script, err)
	}
	state := child.ProcessState
	return sample{time.Since(start), state.UserTime() + state.SystemTime(), uint64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10}, nil
}

// checkOutput makes sure that the last run was not fast for having done too little.
func (b bench) checkOutput(r row) error {
	if r.outputHas != "" && exec.Command("grep", "-q", r.outputHas, b.output()).Run() != nil {
		return fmt.Errorf("no line of %s matches %s", b.output(), r.outputHas)
	}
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
	var report struct {
		Inputs    []struct{ Status, Message string }
		Processes []struct{ Tasks int }
	}
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	for _, input := range report.Inputs {
		if input.Status != "ok" {
			fmt.Println("an input is", input.Status+":", input.Message)
		}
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

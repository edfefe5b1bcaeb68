//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A recipe makes an input that is more than one generated file, in a folder of other inputs.
type recipe func(inputs, path string) error

var recipes = map[string]recipe{
	"series": folder(100, "goroutines-%d.txt", func(i int) workload { return workload{tasks: 1010 + 10*i, stacks: 300, depth: 11} }),
	"series-distinct": folder(3, "goroutines-%d.txt", func(i int) workload {
		return workload{tasks: many, stacks: many, depth: 11, firstStack: i * many}
	}),
	"fleet":    folder(1000, "mart-%d/goroutines.txt", func(i int) workload { return workload{tasks: 140, stacks: 60, depth: 11, seed: uint64(i)} }),
	"pins.jfr": recordPins,
	"crash":    dumpCore,
}

// products are the inputs that taskdump writes. They are made afresh, by the build that is timed.
var products = map[string]recipe{
	"go.html":          reportOn("go.txt", "html"),
	"go-distinct.html": reportOn("go-distinct.txt", "html"),
	"baseline.json":    reportOn("go.txt", "json"),
	"nights":           batchNights,
	"capture":          captureService,
}

func makeInput(path string) error {
	if product := products[filepath.Base(path)]; product != nil {
		return product.make(path)
	}
	return makeIfMissing(path)
}

func makeIfMissing(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	name := filepath.Base(path)
	r := recipes[name]
	if r == nil {
		r = func(_, path string) error { return write(path, files[name]) }
	}
	return r.make(path)
}

// make never leaves half of an input under its name.
func (r recipe) make(path string) error {
	inputs, name := filepath.Split(path)
	draft := filepath.Join(inputs, "draft-"+name)
	if err := errors.Join(os.RemoveAll(path), os.RemoveAll(draft), r(inputs, draft)); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func folder(count int, name string, dump func(i int) workload) recipe {
	return func(_, path string) (err error) {
		for i := range count {
			err = errors.Join(err, write(filepath.Join(path, fmt.Sprintf(name, i)), goTraceback.of(dump(i))))
		}
		return err
	}
}

func reportOn(input, format string) recipe {
	return func(inputs, path string) error {
		dump := filepath.Join(inputs, input)
		return errors.Join(makeIfMissing(dump), quietly(os.Getenv("TASKDUMP"), "analyze", "--format", format, "-o", path, dump))
	}
}

func recordPins(_, path string) error {
	return quietly(filepath.Join(os.Getenv("JDK21_HOME"), "bin", "java"), "-Djdk.virtualThreadScheduler.parallelism=32", "Pins.java", path)
}

// batchNights leaves in results what taskdump batch makes of a week's dumps of a fleet.
func batchNights(_, results string) error {
	dumps, err := os.MkdirTemp("", "nights")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dumps)
	for night := range 7 {
		for i := range 200 {
			dump := goTraceback.of(workload{tasks: 140 + 10*night, stacks: 60, depth: 11, seed: uint64(i)})
			name := fmt.Sprintf("2026-03-%02d/service-%d/pod-%d/goroutines.txt", night+1, i%10, i)
			err = errors.Join(err, write(filepath.Join(dumps, name), dump))
		}
	}
	return errors.Join(err, quietly(os.Getenv("TASKDUMP"), "batch", dumps, "--out", results))
}

func captureService(inputs, path string) error {
	service, err := startService(inputs)
	if err != nil {
		return err
	}
	defer service.orders.Close()
	return quietly(os.Getenv("TASKDUMP"), "capture", "--count", "1", "--pid", service.pid, "-o", path)
}

// dumpCore leaves a folder with a core of the service and its executable.
func dumpCore(_, path string) error {
	service, err := startService(path)
	if err != nil {
		return err
	}
	defer service.orders.Close()
	core := filepath.Join(path, "core")
	return errors.Join(quietly("gcore", "-o", core, service.pid), os.Rename(core+"."+service.pid, core))
}

// quietly runs a program, and shows its output only if it fails.
func quietly(program string, arguments ...string) error {
	if output, err := exec.Command(program, arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

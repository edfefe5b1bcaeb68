//go:build linux

package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var listening = regexp.MustCompile(`listening on (http://127\.0\.0\.1:\d+)`)

// serve starts taskdump serve on a free port of loopback, with an empty store.
func (b bench) serve() (url string, stop func(), err error) {
	data := filepath.Join(b.dir, "server")
	server := exec.Command(b.taskdump, "serve", "--addr", "127.0.0.1:0", "--data", data)
	log, err := server.StderrPipe()
	if err := errors.Join(err, os.RemoveAll(data), server.Start()); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = server.Process.Kill(), server.Wait() } // Nothing that it has stored is wanted.
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }() // A full pipe would stop it.
			return match[1], stop, nil
		}
	}
	stop()
	return "", nil, errors.New("taskdump serve did not start")
}

func init() { roles["mcp"], roles["watch"] = askOverMCP, watchUntilIncident }

// watchUntilIncident lets taskdump watch sample a process, confirm its fault by a capture, and write the reports.
func watchUntilIncident(pid string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	watcher := exec.CommandContext(ctx, os.Getenv("TASKDUMP"), "watch", "--pid", pid, "--count", "1", "--addr", "127.0.0.1:0", "--out", os.Getenv("SCRATCH"))
	watcher.Env = []string{} // It is to tell no server.
	log, err := watcher.StderrPipe()
	if err := errors.Join(err, watcher.Start()); err != nil {
		return err
	}
	defer func() { _, _ = watcher.Process.Kill(), watcher.Wait() }() // Waiting adds its costs to this process's.
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), `msg="incident: `) {
			return nil
		}
	}
	return errors.New("taskdump watch raised no incident")
}

// askOverMCP starts taskdump mcp, and has it analyse one file.
func askOverMCP(path string) error {
	server := exec.Command(os.Getenv("TASKDUMP"), "mcp", filepath.Dir(path))
	requests, inErr := server.StdinPipe()
	output, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr, server.Start()); err != nil {
		return err
	}
	replies := bufio.NewReader(output)
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"benchmarks","version":"1"}}}`)
	_, greetingErr := replies.ReadString('\n')
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"analyze","arguments":{"paths":[%q]}}}`+"\n", path)
	reply, err := replies.ReadString('\n')
	if !strings.Contains(reply, fmt.Sprintf("tasks: %d,", many)) {
		err = errors.Join(err, fmt.Errorf("the reply does not count %d tasks: %.300s", many, reply))
	}
	return errors.Join(greetingErr, err, requests.Close(), server.Wait())
}

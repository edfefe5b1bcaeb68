package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"taskdump/internal/capture"
	"taskdump/internal/server/access"
	"taskdump/internal/upload"
	"taskdump/report"
)

// side reads dumps, a saved report, a report's link or a running process. An empty name stands for --pid.
func (f *diffFlags) side(command *cobra.Command, name string) (*reading, error) {
	_, err := os.Lstat(name)
	isURL := err != nil && capture.IsURL(name)
	var saved *report.Report
	switch server, id, isLink := upload.ParseLink(name); {
	case name == "":
		return f.analysis.analyze(command, &f.live, nil, true)
	case isURL && isLink:
		if saved, err = f.fetch(command.Context(), server, id); err != nil {
			err = fmt.Errorf("%s: %w", hidePasswords(name), err)
		}
	case isURL:
		live := f.live
		live.pids = nil // They are the other side.
		return f.analysis.analyze(command, &live, []string{name}, true)
	case isSavedReport(name):
		saved, err = readReport(name)
	default:
		return f.analysis.analyze(command, &liveFlags{}, []string{name}, true)
	}
	switch {
	case err != nil:
		return nil, err
	case f.analysis.redact && !saved.Redacted:
		return nil, fmt.Errorf("%s was saved without --redact, and a report cannot be redacted afterwards; name its dumps", name)
	}
	saved = saved.WithoutDetail() // taskdump saves none, and its indexes would be taken on trust.
	return &reading{Report: saved}, nil
}

// fetch sends a token only if the link is of the configured server, since anyone can paste a link.
func (f *diffFlags) fetch(ctx context.Context, server, id string) (*report.Report, error) {
	if _, err := access.ParseURL(server); err != nil {
		return nil, errors.New("a report's link must have no user or password; give the token in TASKDUMP_TOKEN")
	}
	linked := f.server
	linked.url = server
	client, err := linked.client()
	if err != nil {
		return nil, err
	}
	if client.Token == "" {
		client.Token, err = tokenIn("TASKDUMP_READ_TOKEN")
	}
	if configured, unset := access.ParseURL(f.server.address()); unset != nil || !client.IsServer(configured) {
		client.Token = ""
	}
	if err != nil {
		return nil, err
	}
	return client.Fetch(ctx, id)
}

// isSavedReport looks at the first member of a JSON file. It leaves a pipe alone, which can be read only once.
func isSavedReport(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	count, _ := io.ReadFull(file, head)
	// Without its zero bytes, UTF-16 reads as ASCII.
	return regexp.MustCompile(`^[^{]{0,3}\s*\{\s*"schema"\s*:`).Match(bytes.ReplaceAll(head[:count], []byte{0}, nil))
}

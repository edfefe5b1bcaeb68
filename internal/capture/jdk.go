package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A jdk is a folder of tools, and the way to run them.
type jdk struct {
	bin        string
	attributes *syscall.SysProcAttr
	foreign    bool // the tools run as another user, who must not get our environment
}

// ourJDKs returns the bin folders of JAVA_HOME and of the jcmd on PATH.
func ourJDKs() []string {
	candidates := []string{"jcmd"}
	if home := os.Getenv("JAVA_HOME"); home != "" {
		candidates = []string{filepath.Join(home, "bin", "jcmd"), "jcmd"}
	}
	var bins []string
	for _, candidate := range candidates {
		if bin, ok := binOf(candidate); ok {
			bins = append(bins, bin)
		}
	}
	return slices.Compact(bins)
}

func binOf(jcmd string) (string, bool) {
	found, err := exec.LookPath(jcmd)
	if err == nil {
		found, err = filepath.EvalSymlinks(found)
	}
	return filepath.Dir(found), err == nil
}

// listsMainClass reports whether the output of jcmd -l names one for pid. Only a launcher gives its JVM one.
func listsMainClass(list []byte, pid int) bool {
	for line := range strings.Lines(string(list)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == strconv.Itoa(pid) {
			return words[1] != "Unknown" && words[1] != "--"
		}
	}
	return false
}

// A toolError is a tool's own account of why it failed.
type toolError string

func (e toolError) Error() string { return string(e) }

// complaint quotes the first line of a tool's output, after the pid or status that comes before it.
func complaint(tool string, output []byte) error {
	const longest = 300
	for line := range strings.Lines(string(output)) {
		if line = strings.TrimSpace(line); strings.Trim(line, "-0123456789:") != "" {
			return toolError(tool + ": " + strings.ToValidUTF8(line[:min(len(line), longest)], ""))
		}
	}
	return toolError(tool + " failed without a message")
}

func (k jdk) run(ctx context.Context, tool string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, filepath.Join(k.bin, tool), arguments...)
	command.Env, command.SysProcAttr, command.WaitDelay = k.environment(), k.attributes, time.Second
	command.Dir = string(filepath.Separator) // Another user may have no way into ours.
	var output, errorOutput boundedBuffer
	command.Stdout, command.Stderr = &output, &errorOutput
	switch err := command.Run(); {
	case output.full:
		return nil, toolError(tool + " printed too much")
	case errors.As(err, new(*exec.ExitError)):
		return nil, complaint(tool, append(errorOutput.data.Bytes(), output.data.Bytes()...))
	case err != nil:
		return nil, toolError(fmt.Sprintf("running %s: %v", tool, err))
	}
	return output.data.Bytes(), nil
}

// environment leaves out the options that are meant for the service. In its container they would
// give jcmd the service's heap, agents and ports, and jcmd would print them, passwords and all.
func (k jdk) environment() []string {
	if k.foreign {
		return []string{"PATH=/usr/bin:/bin"}
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "JAVA_TOOL_OPTIONS" || name == "JDK_JAVA_OPTIONS" || name == "_JAVA_OPTIONS"
	})
}

// maxToolOutput holds the dump of some 50,000 platform threads.
const maxToolOutput = 256 << 20

type boundedBuffer struct {
	data bytes.Buffer
	full bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.full = b.data.Len()+len(p) > maxToolOutput; b.full {
		return 0, bytes.ErrTooLarge
	}
	return b.data.Write(p)
}

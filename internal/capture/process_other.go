//go:build !linux

package capture

import (
	"context"
	"errors"
	"math"
	"os"
	"strconv"
)

// A process is a JVM as jcmd lists it: one of our own user's, with our temporary folder.
type process struct {
	pid      int
	answered bool
}

// openLocal takes any pid for a JVM's: only on Linux is a Go program read from its memory.
func openLocal(ctx context.Context, s *series) (source, error) {
	return attach(ctx, s, &process{pid: s.target.pid})
}

// execute runs a diagnostic command, if the JDK's launcher has started the process. To attach, jcmd
// sends SIGQUIT, which ends most other programs; to list, it sends nothing.
func (p *process) execute(ctx context.Context, command []string) ([]byte, error) {
	jdks, pid := p.jdks(), strconv.Itoa(p.pid)
	if len(jdks) == 0 {
		return nil, errors.New("found no jcmd: set JAVA_HOME, or put a JDK's bin folder on PATH")
	}
	listed := func() (bool, error) {
		list, err := jdks[0].run(ctx, "jcmd", "-l")
		return listsMainClass(list, p.pid), err
	}
	switch found, err := listed(); {
	case err != nil:
		return nil, err
	case !found && p.answered:
		return nil, errEnded
	case !found:
		return nil, errors.New("jcmd -l lists no such JVM of this user with a main class, so the process was left alone; for a Go program, name the URL of its pprof server")
	}
	output, err := jdks[0].run(ctx, "jcmd", append([]string{pid}, command...)...)
	if err != nil {
		if found, listErr := listed(); listErr == nil && !found {
			return nil, errEnded
		}
		return nil, err
	}
	p.answered = true
	return output, nil
}

// hasEnded is left for execute to find out.
func (*process) hasEnded() bool { return false }

func (*process) printCoroutines() error {
	return toolError("only Linux shows whether the JVM would survive the signal")
}

func (*process) jdks() []jdk {
	var ways []jdk
	for _, bin := range ourJDKs() {
		ways = append(ways, jdk{bin: bin})
	}
	return ways
}

func (*process) give(*os.Root, string) error { return nil }

func (*process) temp() string { return os.TempDir() }

func (p *process) openTemp() (*os.Root, error) { return os.OpenRoot(p.temp()) }

// memory is not known, so the process is taken for a large one.
func (*process) memory() uint64 { return math.MaxUint64 }

func (*process) spareMemory() uint64 { return math.MaxUint64 }

func (*process) followOutput() *os.File { return nil }

func (*process) withSockets(jstack []byte) []byte { return jstack }

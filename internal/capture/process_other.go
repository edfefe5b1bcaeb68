//go:build !linux

package capture

import (
	"context"
	"errors"
	"math"
	"os"
	"strconv"
	"strings"
)

// A process is a JVM as jcmd lists it: one of our own user's, with our temporary folder.
type process struct{ pid int }

func findProcess(pid int) (*process, error) { return &process{pid}, nil }

// execute runs a diagnostic command, if the process is a JVM. To attach, jcmd sends SIGQUIT, which ends
// most other programs; to list, it sends nothing.
func (p *process) execute(ctx context.Context, command []string) ([]byte, error) {
	jdks, pid := p.jdks(), strconv.Itoa(p.pid)
	if len(jdks) == 0 {
		return nil, errors.New("found no jcmd: set JAVA_HOME, or put a JDK's bin folder on PATH")
	}
	list, err := jdks[0].run(ctx, "jcmd", "-l")
	if err != nil {
		return nil, err
	}
	if !strings.Contains("\n"+string(list), "\n"+pid+" ") {
		return nil, errors.New("jcmd -l lists no such JVM of this user, so the process was left alone")
	}
	return jdks[0].run(ctx, "jcmd", append([]string{pid}, command...)...)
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

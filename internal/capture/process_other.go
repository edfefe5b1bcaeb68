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

func findProcess(_ context.Context, pid int) (*process, error) { return &process{pid}, nil }

// checkAttachable fails unless the process is a JVM. To attach, jcmd sends SIGQUIT, which ends most
// other programs; to list, it sends nothing.
func (p *process) checkAttachable(ctx context.Context) error {
	for _, tools := range p.jdks() {
		list, _ := tools.run(ctx, "jcmd", "-l")
		if strings.Contains("\n"+string(list), "\n"+strconv.Itoa(p.pid)+" ") {
			return nil
		}
	}
	return errors.New("jcmd -l lists no such JVM of this user, so the process was left alone")
}

func (*process) jdks() []jdk {
	var ways []jdk
	for _, bin := range ourJDKs() {
		ways = append(ways, jdk{bin: bin})
	}
	return ways
}

func (*process) give(*os.Root, string) error { return nil }

func (*process) root() string { return "" }

func (*process) temp() string { return os.TempDir() }

func (p *process) openTemp() (*os.Root, error) { return os.OpenRoot(p.temp()) }

// memory is not known, so the process is taken for a large one.
func (*process) memory() uint64 { return math.MaxUint64 }

package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A process is a program as /proc shows it.
type process struct {
	pid      int
	started  string // tells it from a later process with the same pid
	innerPID string // its pid inside its container
	uid, gid int
	library  string // libjvm.so, as the process sees it; empty if it is no JVM
	counters string // the file of HotSpot's performance counters, which only a running JVM maps

	signalled  bool // it has been sent the attach signal, and has opened no socket
	wantsOwner bool // it answers no other user, not even root, as on JDK 8
}

// findProcess finds out whose a process is, and whether it has loaded HotSpot.
func findProcess(pid int) (*process, error) {
	p := &process{pid: pid}
	status := p.status()
	if p.started = p.stat(startTimeField); p.hasEnded() || len(status["Uid"]) < 2 || len(status["Gid"]) < 2 {
		return nil, errors.New("there is no such process")
	}
	if leader := status.first("Tgid"); leader != strconv.Itoa(pid) {
		return nil, fmt.Errorf("this is a thread of process %s; name that", leader)
	}
	p.uid, _ = strconv.Atoi(status["Uid"][1]) // The effective ids, which the kernel prints as numbers.
	p.gid, _ = strconv.Atoi(status["Gid"][1])
	p.innerPID = strconv.Itoa(pid)
	if pids := status["NSpid"]; len(pids) > 0 {
		p.innerPID = pids[len(pids)-1]
	}
	maps, err := os.ReadFile(p.file("maps"))
	if errors.Is(err, fs.ErrPermission) {
		return nil, p.forbidden()
	} else if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(maps)) {
		_, file, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(line), " (deleted)"), " /")
		switch base := filepath.Base(file); {
		case base == "libjvm.so":
			p.library = "/" + file
		case strings.HasPrefix(base, "libj9vm"):
			return nil, errors.New("this is an OpenJ9 JVM; kill -3 makes it write a javacore, which taskdump analyze reads")
		case strings.Contains(file, "/hsperfdata_") && base == p.innerPID:
			p.counters = "/" + file
		}
	}
	return p, nil
}

// checkAlive fails if the process cannot answer.
func (p *process) checkAlive() error {
	switch state := p.status().first("State"); {
	case p.hasEnded():
		return errEnded
	case state == "T", state == "t":
		return errors.New("the process is stopped, by a signal or a debugger, and cannot answer; kill -CONT resumes it")
	}
	return nil
}

// hasEnded is true from before the kernel closes the process's sockets, and if its pid has gone to another.
func (p *process) hasEnded() bool {
	const exiting = 0x4 // PF_EXITING
	flags, err := strconv.ParseUint(p.stat(flagsField), 10, 64)
	return err != nil || flags&exiting != 0 || p.stat(startTimeField) != p.started
}

// ownJDK returns the tools beside the process's JVM. They are programs of its owner's choosing, so
// they run as that user, and never if they come from inside a container.
func (p *process) ownJDK() (jdk, bool) {
	if p.shares("/") && p.sharesNamespace("mnt") && p.sharesNamespace("pid") {
		// The library is in HOME/lib/server, or on JDK 8 in HOME/jre/lib/ARCH/server.
		for _, home := range []string{"../../..", "../../../../.."} {
			if bin, ok := binOf(filepath.Join(p.library, home, "bin/jcmd")); ok {
				return p.asOwner(bin), true
			}
		}
	}
	return jdk{}, false
}

// jdks lists the tools that can work on the process's files, the best first.
func (p *process) jdks() []jdk {
	var all []jdk
	if own, ok := p.ownJDK(); ok {
		all = append(all, own)
	}
	for _, bin := range ourJDKs() {
		all = append(all, p.asOwner(bin))
	}
	return all
}

func (p *process) asOwner(bin string) jdk {
	// In a group of its own, a tool is spared the Ctrl-C after which we still need it.
	tools := jdk{bin: bin, attributes: &syscall.SysProcAttr{Setpgid: true}, foreign: p.foreign()}
	if tools.foreign {
		tools.attributes.Credential = &syscall.Credential{Uid: uint32(p.uid), Gid: uint32(p.gid)}
	}
	return tools
}

func (p *process) sharesNamespace(kind string) bool {
	ours, _ := os.Readlink("/proc/self/ns/" + kind)
	theirs, err := os.Readlink(p.file("ns/" + kind))
	return err == nil && ours == theirs
}

// shares reports whether a path means the same file to the process as to us.
func (p *process) shares(path string) bool {
	ours, ourErr := os.Stat(path)
	theirs, theirErr := os.Stat(p.file("root" + path))
	return ourErr == nil && theirErr == nil && os.SameFile(ours, theirs)
}

func (p *process) foreign() bool { return p.uid != os.Geteuid() }

// give makes a file the property of the process's user.
func (p *process) give(root *os.Root, name string) error {
	if !p.foreign() {
		return nil
	}
	return root.Lchown(name, p.uid, p.gid)
}

// temp is where HotSpot keeps its attach socket, so it can write there.
func (*process) temp() string { return "/tmp" }

func (p *process) openTemp() (*os.Root, error) {
	if p.shares(p.temp()) {
		return os.OpenRoot(p.temp())
	}
	root, err := os.OpenRoot(p.file("root"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // Nothing was written.
	return root.OpenRoot(strings.TrimPrefix(p.temp(), "/"))
}

func (p *process) file(name string) string { return filepath.Join("/proc", strconv.Itoa(p.pid), name) }

// Fields of /proc/PID/stat, counted from the one after the name, which may hold spaces and brackets.
const (
	flagsField     = 6
	startTimeField = 19
)

// stat is empty if the process is gone.
func (p *process) stat(field int) string {
	stat, _ := os.ReadFile(p.file("stat"))
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > field {
		return fields[field]
	}
	return ""
}

// A status is the words of each line of /proc/PID/status. It is empty if the process is gone.
type status map[string][]string

func (p *process) status() status {
	content, _ := os.ReadFile(p.file("status"))
	fields := status{}
	for line := range strings.Lines(string(content)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.Fields(value)
	}
	return fields
}

func (s status) first(name string) string {
	if len(s[name]) == 0 {
		return ""
	}
	return s[name][0]
}

//go:build releases

package capture

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"taskdump/graph"
)

// releases has one of each release whose memory is read. The go command fetches them.
var releases = []string{"1.21.13", "1.22.12", "1.23.12", "1.24.9", "1.25.3", "1.26.8", "1.27.0"}

var everyBuild = flag.Bool("every-build", false, "test every release in every kind of build, which compiles the standard library for each")

var builds = []struct {
	name, cgo string
	flags     []string
	always    bool // otherwise only with the oldest and the newest release
}{
	{"stripped", "0", []string{stripped}, true},
	{"cgo", "1", nil, true},
	{"stripped PIE cgo", "1", []string{stripped, "-buildmode=pie"}, false},
}

func TestReleases(t *testing.T) {
	for i, release := range releases {
		for _, build := range builds {
			if !build.always && !*everyBuild && i != 0 && i != len(releases)-1 {
				continue
			}
			t.Run(release+" "+build.name, func(t *testing.T) {
				executable := filepath.Join(t.TempDir(), "subject")
				check(t, buildSubject(executable, []string{"GOTOOLCHAIN=go" + release, "CGO_ENABLED=" + build.cgo}, build.flags...))
				s := startSubject(t, exec.Command(executable))
				if p := s.wantLive(t); p.Runtime.Version != release {
					t.Errorf("got release %s", p.Runtime.Version)
				}
				wantCrashCore(t, executable)
			})
		}
	}
}

// wantCrashCore has a subject panic, and reads the core that the kernel writes. With that setting a traceback
// lists other frames, so only the facts are compared.
func wantCrashCore(t *testing.T, executable string) {
	t.Helper()
	command := exec.Command("sh", "-c", `ulimit -c unlimited && GOTRACEBACK=crash exec "$0"`, executable)
	command.Dir = t.TempDir()
	s := startSubject(t, command)
	s.order(t, "spin")
	_, err := fmt.Fprintln(s.orders, "panic")
	check(t, err)
	_ = s.Wait()
	cores, _ := filepath.Glob(filepath.Join(command.Dir, "core*"))
	if len(cores) != 1 {
		t.Fatalf("got cores %v; kernel.core_pattern must be core", cores)
	}
	p := readTarget(t, coreTarget(t, cores[0], executable))
	s.wantFacts(t, p)
	if wantFact(t, p, "spin", "frames"); !hasCrash(p, "main.crash") {
		t.Errorf("got crash %v, and the main goroutine %s", p.Crash, outlines(p)[1])
	}
}

func TestGcore(t *testing.T) {
	s, prefix := startPlainSubject(t), filepath.Join(t.TempDir(), "core")
	dump, pid := s.order(t, "dump"), strconv.Itoa(s.pid)
	s.order(t, "spin")
	if output, err := exec.Command("gcore", "-o", prefix, pid).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	p := readTarget(t, coreTarget(t, prefix+"."+pid, s.Path))
	s.wantFacts(t, p)
	wantFact(t, p, "spin", "frames")
	p.Newest().Tasks = slices.DeleteFunc(p.Newest().Tasks, func(task graph.Task) bool { return strings.Contains(outlines(p)[task.ID], "main.spin ") })
	wantAsInText(t, p, dump)
}

// The process has other pids, mounts and a network of its own, and a clock that is an hour ahead.
func TestGoInContainer(t *testing.T) {
	executable, err := plainSubject()
	check(t, err)
	command := exec.Command("unshare", "--user", "--map-root-user", "--mount", "--net", "--time", "--monotonic", "3600", "--pid", "--kill-child",
		"sh", "-c", `ip link set lo up && exec "$0"`, executable)
	s := launchSubject(t, command)
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", s.pid))
	check(t, err)
	s.pid, err = strconv.Atoi(strings.TrimSpace(string(children)))
	check(t, err)
	s.settle(t)
	s.wantLive(t)
	if ahead := (&process{pid: s.pid}).clock() - (&process{pid: os.Getpid()}).clock(); ahead.Round(time.Minute) != time.Hour {
		t.Errorf("its clock is %s ahead", ahead)
	}
}

// taskdump runs in a user namespace of its own, from which even root may not read a process outside.
func TestGoWithoutPermission(t *testing.T) {
	s, taskdump := startPlainSubject(t), filepath.Join(t.TempDir(), "taskdump")
	if output, err := exec.Command("go", "build", "-o", taskdump, "../../cmd/taskdump").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.Command(taskdump, "tasks", "--pid", strconv.Itoa(s.pid))
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
	output, err := command.CombinedOutput()
	for _, way := range []string{"no permission", "sudo", "kubectl debug --profile=general", "pprof"} {
		if err == nil || !strings.Contains(string(output), way) {
			t.Errorf("got %v and %q, want %q", err, output, way)
		}
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func TestRealServers(t *testing.T) {
	debug, admin := freePort(t), freePort(t)
	for _, server := range []struct {
		port    string
		command []string
	}{
		{debug, []string{"weed", "master", "-ip=127.0.0.1", "-port=" + freePort(t), "-port.grpc=" + freePort(t), "-peers=none", "-mdir=.",
			"-debug", "-debug.port=" + debug}},
		{admin, []string{"traefik", "--api.insecure=true", "--api.debug=true", "--entrypoints.traefik.address=127.0.0.1:" + admin,
			"--global.checkNewVersion=false", "--global.sendAnonymousUsage=false"}},
	} {
		t.Run(server.command[0], func(t *testing.T) {
			command := exec.Command(server.command[0], server.command[1:]...)
			command.Dir, command.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			check(t, command.Start())
			t.Cleanup(func() {
				_ = command.Process.Kill()
				_ = command.Wait()
			})
			wantServerAsInText(t, command.Process.Pid, server.port)
		})
	}
}

// wantServerAsInText takes a text dump between two reads of memory. A server never stands quite still, so this
// goes on until all goroutines agree, but for the few of that request.
func wantServerAsInText(t *testing.T, pid int, port string) {
	const idleClients, ofRequest = 100, 4
	address := "127.0.0.1:" + port
	var clients []net.Conn
	var complaint string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		if !listensOn(pid, port) {
			complaint = "it does not listen"
			continue
		}
		for len(clients) < idleClients {
			conn, err := net.Dial("tcp", address)
			check(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			clients = append(clients, conn)
		}
		before := outlines(readTarget(t, pidTarget(t, pid)))
		response, err := http.Get("http://" + address + "/debug/pprof/goroutine?debug=2")
		check(t, err)
		dump, err := io.ReadAll(response.Body)
		if check(t, errors.Join(err, response.Body.Close())); response.StatusCode != http.StatusOK {
			complaint = response.Status
			continue
		}
		text, after := outlines(readText(t, string(dump))), outlines(readTarget(t, pidTarget(t, pid)))
		equal := 0
		complaint = ""
		for id := range before {
			if before[id] == text[id] {
				equal++
			} else if before[id] == after[id] && !strings.Contains(text[id], "runtime/pprof.writeGoroutine") {
				complaint = fmt.Sprintf("goroutine %d %s\nbut in the text it %s", id, before[id], text[id])
			}
		}
		if complaint == "" && equal >= max(idleClients, len(text)-ofRequest, len(before)-ofRequest) {
			t.Logf("%d of %d goroutines are equal", equal, len(text))
			return
		}
		complaint += fmt.Sprintf("\n%d of %d goroutines are equal", equal, len(text))
	}
	t.Fatal(complaint)
}

// listensOn makes sure that no other process has taken the port meanwhile.
func listensOn(pid int, port string) bool {
	listeners, _ := exec.Command("ss", "-Hltnp", "sport = :"+port).Output()
	return strings.Contains(string(listeners), fmt.Sprintf("pid=%d,", pid))
}

func hasCrash(p *graph.Process, function string) bool {
	return p.Crash != nil && slices.ContainsFunc(p.Newest().Groups, func(g graph.Group) bool {
		return g.Flags.Has(graph.Faulting) && slices.ContainsFunc(p.Symbols.Stack(g.Stack), func(f graph.FrameID) bool { return p.Symbols.Function(f) == function })
	})
}

//go:build jdk

package capture

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const secret = "hunter2-is-the-password"

// A home is the folder of a JDK.
type home string

func jdkHome(t *testing.T, version string) home {
	t.Helper()
	folder := os.Getenv("JDK" + version + "_HOME")
	if folder == "" {
		t.Fatalf(`JDK%s_HOME is not set: eval "$(fixtures/toolchains)"`, version)
	}
	return home(folder)
}

func eachJDK(t *testing.T, test func(*testing.T, home)) {
	for _, version := range []string{"21", "25"} {
		t.Run(version, func(t *testing.T) { test(t, jdkHome(t, version)) })
	}
}

func (h home) tool(name string) string { return filepath.Join(string(h), "bin", name) }

func (h home) run(t *testing.T, tool string, arguments ...string) string {
	t.Helper()
	output, err := exec.Command(h.tool(tool), arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, output)
	}
	return string(output)
}

var compile sync.Once

// serviceCommand runs testdata/Service.java with a fault, and with a secret everywhere that JFR looks.
func (h home) serviceCommand(t *testing.T, fault string, flags ...string) *exec.Cmd {
	t.Helper()
	compile.Do(func() { jdkHome(t, "21").run(t, "javac", "-d", buildDir, "testdata/Service.java") })
	command := exec.Command(h.tool("java"), append(flags, "-Xmx128m", "-Djdk.virtualThreadScheduler.parallelism=2",
		"-XX:FlightRecorderOptions:repository="+t.TempDir(), "-Dpassword="+secret, "-cp", buildDir, "Service", fault, secret)...)
	command.Env = append(os.Environ(), "PASSWORD="+secret)
	return command
}

func (h home) service(t *testing.T, fault string, flags ...string) *os.Process {
	t.Helper()
	command := h.serviceCommand(t, fault, flags...)
	start(t, command, func(line string) bool { return line == "ready" })
	t.Cleanup(func() { removeRemains(command.Process) })
	return command.Process
}

// removeRemains removes what a JVM leaves when it is killed: its socket, and the agent that it has open.
func removeRemains(p *os.Process) {
	_ = os.Remove("/tmp/.java_pid" + strconv.Itoa(p.Pid))
	for _, jar := range agentJars(p) {
		_, _ = os.Remove(jar), os.Remove(filepath.Dir(jar))
	}
}

func agentJars(p *os.Process) (jars []string) {
	descriptors, _ := filepath.Glob(asJVM(p.Pid).file("fd/*"))
	for _, descriptor := range descriptors {
		if file, _ := os.Readlink(descriptor); filepath.Base(file) == agentFile && !slices.Contains(jars, file) {
			jars = append(jars, file)
		}
	}
	return jars
}

// wantNothingLeft checks for the recording that the capture announced, and for the folder of that name.
func (h home) wantNothingLeft(t *testing.T, p *os.Process, said *notices) {
	t.Helper()
	name := announcedRecording(t, said)
	if running := h.run(t, "jcmd", strconv.Itoa(p.Pid), "JFR.check"); strings.Contains(running, name) {
		t.Errorf("the recording is left: %s", running)
	}
	if _, err := os.Stat(filepath.Join("/tmp", name)); err == nil {
		t.Errorf("/tmp/%s is left", name)
	}
}

func announcedRecording(t *testing.T, said *notices) string {
	t.Helper()
	_, rest, ok := strings.Cut(said.String(), "starting flight recording ")
	if !ok {
		t.Fatalf("no recording was announced: %s", said)
	}
	name, _, _ := strings.Cut(rest, ",")
	return name
}

func TestJVMFaultsAreFound(t *testing.T) {
	for _, c := range []struct{ fault, kind, site string }{{"deadlock", "deadlock", "Service.transfer"}, {"pinned", "pinning", "Rates.<clinit>"}} {
		t.Run(c.fault, func(t *testing.T) {
			eachJDK(t, func(t *testing.T, h home) {
				service := h.service(t, c.fault)
				var said notices
				options := quick(2)
				options.Say, options.Agent = said.say, true
				result := captureOne(t, pidTarget(t, service.Pid), options)
				check(t, result.Err)
				found := analyze(t, result.Folder)
				wantFirst(t, found, c.kind, c.site)
				if p := found.Processes; len(p) != 1 || len(p[0].Snapshots) != 2 || len(p[0].Snapshots[1].Sources) != 2 || len(p[0].Recordings) != 1 {
					t.Errorf("got %+v", p)
				}
				dumps := slices.DeleteFunc(files(t, result.Folder), func(file string) bool { return filepath.Base(file) != jstackFile })
				dump, err := os.ReadFile(dumps[0])
				check(t, err)
				if walked := bytes.Contains(dump, []byte("Locked ownable")); walked != (c.fault == "deadlock") || walked != strings.Contains(said.String(), "walks its heap") {
					t.Errorf("the heap was walked: %t; was told: %s", walked, &said)
				}
				h.wantNothingLeft(t, service, &said)
			})
		})
	}
}

func TestRecordingHoldsNoSecret(t *testing.T) {
	eachJDK(t, func(t *testing.T, h home) {
		for _, flags := range [][]string{nil, {"-XX:StartFlightRecording=name=theirs"}} {
			service := h.service(t, "none", flags...)
			t.Setenv("JAVA_TOOL_OPTIONS", "-javaagent:/absent.jar") // The service's options must not reach the jfr tool.
			result := captureOne(t, pidTarget(t, service.Pid), quick(2))
			t.Setenv("JAVA_TOOL_OPTIONS", "")
			check(t, result.Err)
			recordings, _ := filepath.Glob(filepath.Join(result.Folder, "*", recordingFile))
			if len(recordings) != 1 || !strings.Contains(h.run(t, "jfr", "print", recordings[0]), "jdk.CPUInformation") {
				t.Fatalf("with %v, got recordings %v", flags, recordings)
			}
			for _, file := range files(t, result.Folder) {
				if content, _ := os.ReadFile(file); bytes.Contains(content, []byte(secret)) {
					t.Errorf("with %v, %s holds the secret", flags, file)
				}
			}
			if flags == nil {
				continue
			}
			// Their recording still runs, and shows that the search above can find the secret.
			theirs := filepath.Join(t.TempDir(), "theirs.jfr")
			h.run(t, "jcmd", strconv.Itoa(service.Pid), "JFR.dump", "name=theirs", "filename="+theirs)
			if content, _ := os.ReadFile(theirs); !bytes.Contains(content, []byte(secret)) {
				t.Error("the stock recording does not hold the secret")
			}
		}
	})
}

// whileRecording captures with a long interval, and stops once act has seen the recording run.
func whileRecording(t *testing.T, h home, service *os.Process, act func(running string)) (Result, *notices) {
	t.Helper()
	said, stop, done := &notices{}, make(chan struct{}), make(chan []Result, 1)
	targets, dir := []Target{pidTarget(t, service.Pid)}, t.TempDir()
	go func() {
		results, _ := Run(t.Context(), targets, dir, Options{Count: 2, Interval: time.Hour, Timeout: patience, Stop: stop, Say: said.say})
		done <- results
	}()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if len(done) > 0 || time.Now().After(deadline) {
			t.Fatalf("no recording began: %s", said)
		}
		if !strings.Contains(said.String(), "starting flight recording") {
			continue
		}
		if running := h.run(t, "jcmd", strconv.Itoa(service.Pid), "JFR.check"); strings.Contains(running, "(running)") {
			act(running)
			close(stop)
			return (<-done)[0], said
		}
	}
}

func TestStopEndsAndKeepsTheRecording(t *testing.T) {
	h := jdkHome(t, "21")
	service := h.service(t, "pins")
	result, said := whileRecording(t, h, service, func(running string) {
		if !strings.Contains(running, "duration=65m") {
			t.Errorf("the recording would not end by itself: %s", running)
		}
		time.Sleep(time.Second)
		if _, err := os.Stat("/tmp/" + regexp.MustCompile(`taskdump-\w+`).FindString(running)); err == nil {
			t.Error("a folder would be left if taskdump were killed now")
		}
	})
	wantError(t, result.Err, "only 1 of 2 snapshots: interrupted")
	wantFiles(t, result.Folder, jstackFile, threadsFile, recordingFile)
	wantFirst(t, analyze(t, result.Folder), "pinning", "Service.reserve")
	h.wantNothingLeft(t, service, said)
}

func TestJVMThatFreezesKeepsWhatCame(t *testing.T) {
	h := jdkHome(t, "21")
	service := h.service(t, "none")
	result, said := whileRecording(t, h, service, func(string) { freeze(t, service) })
	wantFiles(t, result.Folder, jstackFile, threadsFile)
	if !strings.Contains(said.String(), "could not stop flight recording "+announcedRecording(t, said)) {
		t.Errorf("was told: %s", said)
	}
	wantError(t, captureOne(t, pidTarget(t, service.Pid), quick(1)).Err, "kill -CONT")
}

func TestJVMThatWouldDieOfTheSignal(t *testing.T) {
	service := jdkHome(t, "21").service(t, "none", "-Xrs")
	check(t, captureOne(t, pidTarget(t, service.Pid), quick(1)).Err)
	check(t, os.Remove("/tmp/.java_pid"+strconv.Itoa(service.Pid))) // As a cleaner of /tmp does.
	wantError(t, captureOne(t, pidTarget(t, service.Pid), quick(1)).Err, "left alone")
	wantAlive(t, service)
}

// The JVM has a /tmp of its own, as under systemd's PrivateTmp, and then pids of its own too, as in a container.
func TestJVMInOtherNamespaces(t *testing.T) {
	eachJDK(t, func(t *testing.T, h home) {
		source, err := filepath.Abs("testdata/Service.java")
		check(t, err)
		for _, namespaces := range []uintptr{syscall.CLONE_NEWNS, syscall.CLONE_NEWNS | syscall.CLONE_NEWPID} {
			// The source is opened before the mount can hide it.
			command := exec.Command("sh", "-c", `exec 3<"$1" && mount --make-rprivate / && mount -t tmpfs none /tmp && cd /tmp && `+
				`cat <&3 >Service.java && exec "$0" Service.java deadlock`, h.tool("java"), source)
			command.SysProcAttr = &syscall.SysProcAttr{
				Cloneflags:  syscall.CLONE_NEWUSER | namespaces,
				UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
				GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
			}
			start(t, command, func(line string) bool { return line == "ready" })
			options := quick(2)
			options.Agent = true
			result := captureOne(t, pidTarget(t, command.Process.Pid), options)
			check(t, result.Err)
			found := analyze(t, result.Folder)
			wantFirst(t, found, "deadlock", "Service.transfer")
			if p := found.Processes[0]; len(p.Snapshots[1].Sources) != 2 || len(p.Recordings) != 1 {
				t.Errorf("got %+v", p)
			}
			temp := (&process{pid: command.Process.Pid}).file("root/tmp")
			for _, pattern := range []string{"taskdump-*/*", ".attach_pid*"} {
				left, _ := filepath.Glob(filepath.Join(temp, pattern))
				if left = slices.DeleteFunc(left, func(file string) bool { return filepath.Base(file) == agentFile }); len(left) > 0 {
					t.Errorf("%v is left", left)
				}
			}
		}
	})
}

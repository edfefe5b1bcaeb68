//go:build jdk

package capture

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"taskdump/report"
)

// wantAlive first gives a signal the time to end the process.
func wantAlive(t *testing.T, p *os.Process) {
	t.Helper()
	time.Sleep(100 * time.Millisecond)
	if asJVM(p.Pid).hasEnded() {
		t.Fatal("the process has died")
	}
}

// wantInLog waits until a service that was started by logged has printed text.
func wantInLog(t *testing.T, log, text string) string {
	t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if content, _ := os.ReadFile(log); bytes.Contains(content, []byte(text)) {
			return string(content)
		}
	}
	t.Fatalf("%q was not printed", text)
	return ""
}

// Thread.dump_to_file crashes this JVM once in a few tries.
func TestBusyJDK25Survives(t *testing.T) {
	service := jdkHome(t, "25").service(t, "busy", "-XX:ErrorFile="+filepath.Join(t.TempDir(), "crash.log"))
	var said notices
	options := quick(20)
	options.Interval, options.Say = time.Millisecond, said.say
	result := captureOne(t, pidTarget(t, service.Pid), options)
	check(t, result.Err)
	found := analyze(t, result.Folder).Processes[0]
	advised := slices.ContainsFunc(found.NotChecked, func(gap report.Gap) bool { return strings.Contains(gap.Command, "--agent") })
	if !advised || !strings.Contains(said.String(), "--agent") || len(found.Recordings) != 1 || found.Tasks > 100 {
		t.Errorf("got %+v, and was told: %s", found, &said)
	}

	options.Count, options.Agent = 3, true
	result = captureOne(t, pidTarget(t, service.Pid), options)
	check(t, result.Err)
	if tasks := analyze(t, result.Folder).Processes[0].Tasks; tasks < 5000 {
		t.Errorf("the agent lists %d threads: %s", tasks, &said)
	}
	wantAlive(t, service)
}

func TestAgentClassIsOfItsSource(t *testing.T) {
	dir := t.TempDir()
	jdkHome(t, "25").run(t, "javac", "-d", dir, "--add-exports", "java.base/jdk.internal.vm=ALL-UNNAMED", "agent/TaskdumpAgent.java")
	if class, _ := os.ReadFile(filepath.Join(dir, "TaskdumpAgent.class")); !bytes.Equal(class, agentClass) {
		t.Error("run go generate ./internal/capture")
	}
}

func TestAgentsJarsEndWithTheJVM(t *testing.T) {
	service, options := jdkHome(t, "25").service(t, "none"), quick(1)
	options.Agent = true
	for range 2 {
		check(t, captureOne(t, pidTarget(t, service.Pid), options).Err)
	}
	jars := agentJars(service)
	check(t, service.Signal(syscall.SIGTERM))
	_, err := service.Wait()
	check(t, err)
	if len(jars) != 2 || slices.ContainsFunc(jars, func(jar string) bool { _, err := os.Stat(filepath.Dir(jar)); return err == nil }) {
		t.Errorf("of %v, some are left", jars)
	}
}

func TestRefusedAgentIsNoFailure(t *testing.T) {
	service := jdkHome(t, "25").service(t, "none", "-XX:-EnableDynamicAgentLoading")
	var said notices
	options := quick(1)
	options.Agent, options.Say = true, said.say
	check(t, captureOne(t, pidTarget(t, service.Pid), options).Err)
	if !strings.Contains(said.String(), "-XX:+EnableDynamicAgentLoading") {
		t.Errorf("was told: %s", &said)
	}
}

func TestJVMShortOfMemoryGetsNoRecording(t *testing.T) {
	for _, c := range []struct{ jdk, fault, flag, short string }{
		{"21", "full", "-XX:+UseG1GC", "free heap"}, {"25", "none", "-XX:MaxMetaspaceSize=1m", "free metaspace"},
	} {
		service := jdkHome(t, c.jdk).service(t, c.fault, c.flag, "-XX:+ExitOnOutOfMemoryError")
		var said notices
		options := quick(2)
		options.Say = said.say
		check(t, captureOne(t, pidTarget(t, service.Pid), options).Err)
		if wantAlive(t, service); !strings.Contains(said.String(), c.short) {
			t.Errorf("was told: %s", &said)
		}

		options.Full = true
		wantError(t, captureOne(t, pidTarget(t, service.Pid), options).Err, "the JVM ended during taskdump's command JFR.start")
	}
}

func TestProgramThatEmbedsAJVMGetsNoSignal(t *testing.T) {
	h, host := string(jdkHome(t, "21")), filepath.Join(t.TempDir(), "host")
	if output, err := exec.Command("cc", "-w", "-I"+h+"/include", "-I"+h+"/include/linux", "-o", host, "testdata/host.c", "-ldl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, arguments := range [][]string{{"after"}, {"before", "-Xrs"}, {"after", "-XX:+StartAttachListener"}} {
		command := exec.Command(host, append([]string{h + "/lib/server/libjvm.so"}, arguments...)...)
		start(t, command, func(line string) bool { return line == "ready" })
		target := pidTarget(t, command.Process.Pid)
		if len(arguments) > 1 { // These listen from their start.
			for deadline := time.Now().Add(patience); captureOne(t, target, quick(1)).Err != nil; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("%v was not captured", arguments)
				}
			}
		}
		removeRemains(command.Process)
		wantError(t, captureOne(t, target, quick(1)).Err, "embeds a JVM")
		wantAlive(t, command.Process)
	}
}

// logged starts the service with its output in a file.
func (h home) logged(t *testing.T, flags ...string) (service *os.Process, log string) {
	t.Helper()
	command := h.serviceCommand(t, "none", flags...)
	output, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer output.Close()
	command.Stdout = output
	_, err = command.StdinPipe()
	check(t, err)
	check(t, command.Start())
	t.Cleanup(func() {
		removeRemains(command.Process)
		_, _ = command.Process.Kill(), command.Wait()
	})
	wantInLog(t, output.Name(), "ready")
	return command.Process, output.Name()
}

func TestJVMWithoutAttachGetsOneSignalAtMost(t *testing.T) {
	h, options := jdkHome(t, "21"), quick(3)
	options.Timeout = time.Second
	service, _ := h.logged(t, "-XX:+DisableAttachMechanism")
	wantError(t, captureOne(t, pidTarget(t, service.Pid), options).Err, "left alone")

	service, log := h.logged(t, "-XX:+DisableAttachMechanism", "-XX:-UsePerfData") // Nothing shows it in advance.
	wantError(t, captureOne(t, pidTarget(t, service.Pid), options).Err, "attach is disabled")
	if dumps := strings.Count(wantInLog(t, log, "JNI global refs"), "Full thread dump"); dumps != 1 {
		t.Errorf("the log has %d dumps", dumps)
	}
}

func TestCoroutinesAreAskedOnlyOfTheirAgent(t *testing.T) {
	kotlin := os.Getenv("KOTLIN_HOME")
	if kotlin == "" {
		t.Fatal(`KOTLIN_HOME is not set: eval "$(fixtures/toolchains)"`)
	}
	h, agent := jdkHome(t, "21"), "-javaagent:"+kotlin+"/lib/kotlinx-coroutines-core-jvm.jar"
	library := "-Xbootclasspath/a:" + kotlin + "/lib/kotlin-stdlib.jar"
	var said notices
	options := quick(1)
	options.Say = said.say
	service, log := h.logged(t, agent, library)
	result := captureOne(t, pidTarget(t, service.Pid), options)
	check(t, result.Err)
	wantInLog(t, log, "Coroutines dump")
	wantFiles(t, result.Folder, jstackFile, threadsFile, coroutinesFile)

	// What goes to a pipe cannot be read back, so it has to be asked for.
	result = captureOne(t, pidTarget(t, h.service(t, "none", agent, library).Pid), options)
	if wantFiles(t, result.Folder, jstackFile, threadsFile); !strings.Contains(said.String(), "no file that can be read back") {
		t.Errorf("was told: %s", &said)
	}
	options.Coroutines = true

	// A program that calls DebugProbes.install itself has the agent's thread, but not its handler.
	for _, flags := range [][]string{nil, {"-Dthread=Coroutines Debugger Cleaner"}} {
		service, _ = h.logged(t, flags...)
		check(t, captureOne(t, pidTarget(t, service.Pid), options).Err)
		wantAlive(t, service)
	}
	if refusals := strings.Count(said.String(), "no coroutine dump"); refusals != 2 {
		t.Errorf("was told: %s", &said)
	}
}

func TestASamplerSignalsAJVMWithoutAttachOnceInAllItsTries(t *testing.T) {
	service, log := jdkHome(t, "21").logged(t, "-XX:+DisableAttachMechanism", "-XX:-UsePerfData")
	sampler := NewSampler(pidTarget(t, service.Pid), Options{Count: 1, Interval: time.Second, Timeout: time.Second})
	for range 2 {
		_, err := sampler.Sample(t.Context())
		wantError(t, err, "attach socket")
		_, err = sampler.Capture(t.Context(), Everything, nil)
		wantError(t, err, "attach socket")
	}
	if dumps := strings.Count(wantInLog(t, log, "Full thread dump"), "Full thread dump"); dumps != 1 {
		t.Errorf("the JVM logged %d dumps", dumps)
	}
}

func TestSamplesOfAJVMLoadNothingIntoIt(t *testing.T) {
	for subject, want := range map[string]string{"21 pinned": "threads.json.gz threads.txt.gz", "21 none": "threads.txt.gz", "25 pinned": "threads.txt.gz"} {
		version, fault, _ := strings.Cut(subject, " ")
		service := jdkHome(t, version).service(t, fault)
		said, options := &notices{}, quick(2)
		options.Agent, options.Say = true, said.say
		sample, err := NewSampler(pidTarget(t, service.Pid), options).Sample(t.Context())
		if check(t, err); names(sample) != want || len(agentJars(service)) > 0 || strings.Count(said.String(), "\n") != 1 {
			t.Errorf("JDK %s gave %s, after: %s", subject, names(sample), said)
		}
	}
}

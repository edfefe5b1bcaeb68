package capture

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// checkAttachSignal fails unless SIGQUIT would make HotSpot open its attach socket.
func (p *process) checkAttachSignal() error {
	switch {
	case !p.runsLauncher():
		return errors.New("this program embeds a JVM and may end on the signal that starts an attach, so it was left alone; " +
			"start its JVM with -XX:+StartAttachListener, which needs no signal")
	case !p.catches(syscall.SIGQUIT) || !p.dispatchesSignals():
		return errors.New("this JVM does not handle the signal that starts an attach, so it was left alone: " +
			"it is still starting, or runs with -Xrs and has lost its socket in /tmp")
	case p.refusesAttach():
		return errors.New("this JVM runs with -XX:+DisableAttachMechanism, so it was left alone; " +
			"kill -QUIT makes it print a thread dump, which taskdump analyze reads from its log")
	}
	return nil
}

// printCoroutines sends the signal on which the agent of kotlinx.coroutines prints them. HotSpot
// itself does not catch it, and the JVM would end.
func (p *process) printCoroutines() error {
	if !p.runsLauncher() || !p.catches(syscall.SIGTRAP) {
		return errNoCoroutineAgent
	}
	return p.signal(syscall.SIGTRAP)
}

func (p *process) signal(signal syscall.Signal) error {
	if err := p.checkAlive(); err != nil {
		return err
	}
	if err := syscall.Kill(p.pid, signal); err != nil {
		return fmt.Errorf("signalling the JVM: %w", err)
	}
	return nil
}

// runsLauncher reports whether the program is the JDK's java, or another of its tools. The kernel
// does not tell whose handler a signal has, but the launcher installs none and leaves them to the JVM.
func (p *process) runsLauncher() bool {
	program, err := elf.Open(p.file("exe"))
	if err != nil {
		return false
	}
	defer func() { _ = program.Close() }() // Nothing was written.
	symbols, _ := program.DynamicSymbols()
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "JLI_Launch" })
}

func (p *process) catches(signal syscall.Signal) bool {
	caught, _ := strconv.ParseUint(p.status().first("SigCgt"), 16, 64)
	return caught&(1<<(signal-1)) != 0
}

// dispatchesSignals looks for the thread that HotSpot starts with its handler, and never under -Xrs.
// JDK 8 does not name its threads to the kernel, so there a running JVM has to do.
func (p *process) dispatchesSignals() bool {
	return p.hasThread("Signal Dispatch") || p.counters != "" && !p.hasThread("VM Thread")
}

func (p *process) hasThread(name string) bool {
	threads, _ := os.ReadDir(p.file("task"))
	for _, thread := range threads {
		if comm, _ := os.ReadFile(p.file("task/" + thread.Name() + "/comm")); strings.HasPrefix(string(comm), name) {
			return true
		}
	}
	return false
}

// refusesAttach reads the performance counter whose first digit says whether attach is enabled.
func (p *process) refusesAttach() bool {
	const largestCounters = 2 << 20
	file, err := os.OpenFile(p.file("root"+p.counters), os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	counters, _ := io.ReadAll(io.LimitReader(file, largestCounters))
	return bytes.Contains(counters, []byte("sun.rt.jvmCapabilities\x000"))
}

// followOutput opens the process's standard output at its end. It is nil unless that is a file that we may read.
func (p *process) followOutput() *os.File {
	if info, err := os.Stat(p.file("fd/1")); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(p.file("fd/1"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	if _, err := file.Seek(0, io.SeekEnd); err != nil { // It has become a pipe meanwhile.
		_ = file.Close()
		return nil
	}
	return file
}

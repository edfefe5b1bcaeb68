package golang

import (
	"strings"
	"testing"

	"taskdump/graph"
)

func TestSpell(t *testing.T) {
	for name, want := range map[string]string{
		"runtime.gopanic":                         "panic",
		"shop.(*Bus[...]).Send":                   "shop.(*Bus[...]).Send",
		"shop.Map[go.shape.map[int][]int].F[int]": "shop.Map[...].F[...]",
		"shop.funcÂ·003":                          "shop.func·003",
	} {
		if got := spell(name); got != want {
			t.Errorf("spell(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestReadWait(t *testing.T) {
	for stack, want := range map[string]graph.Wait{
		"":                                     graph.UnknownWait,
		"shop.f sync.(*Once).doSlow":           graph.UnknownWait,
		"shop.callback shop._Cfunc_scan":       graph.UnknownWait,
		"runtime.gopark runtime.block":         graph.WaitForever,
		"sync.(*Mutex).Lock sync.(*Cond).Wait": graph.WaitLock,
		"internal/sync.(*Mutex).lockSlow sync.(*RWMutex).Lock":                                        graph.WaitWriteLock,
		"sync.(*Mutex).Lock shop.f sync.(*RWMutex).Lock":                                              graph.WaitLock,
		"internal/poll.runtime_Semacquire internal/poll.(*fdMutex).rwlock internal/poll.(*FD).Accept": graph.WaitLock,
		"net.runtime_pollWait net.(*pollDesc).Wait net.(*netFD).accept":                               graph.WaitPoll,
		"internal/runtime/syscall.Syscall6 syscall.Read os.(*File).Read":                              graph.WaitSyscall,
		"runtime.cgocall runtime.other syscall.SyscallN":                                              graph.WaitSyscall,
		"runtime.cgocall net._C2func_getaddrinfo net.lookup":                                          graph.WaitNative,
	} {
		symbols := graph.NewSymbols()
		var frames []graph.FrameID
		for function := range strings.FieldsSeq(stack) {
			frames = append(frames, InternFrame(symbols, function, "f.go", 1))
		}
		if got := ReadWait(symbols, symbols.InternStack(frames)); got != want {
			t.Errorf("%s: got %v, want %v", stack, got, want)
		}
	}
}

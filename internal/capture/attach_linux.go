package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// execute runs a diagnostic command. If it fails, the output is what came until then.
//
// It goes straight to the socket that jcmd would use. That tool signals a process that does not
// answer again and again, whatever it is, and a JRE or an image seldom has one.
func (p *process) execute(ctx context.Context, command []string) ([]byte, error) {
	if err := p.checkAlive(); err != nil {
		return nil, err
	}
	answer, err := p.exchange(ctx, strings.Join(command, " "))
	output, succeeded := bytes.CutPrefix(answer, []byte("0\n"))
	switch {
	case p.hasEnded(): // A JVM that dies closes the socket just as one that has finished does.
		return output, errEnded
	case errors.Is(err, errHungUp) && p.foreign() && !p.wantsOwner:
		p.wantsOwner = true
		return p.execute(ctx, command)
	case err == nil && !succeeded:
		return nil, complaint("the JVM", output)
	}
	return output, err
}

var errHungUp = errors.New("the JVM hung up without an answer")

// exchange speaks version 1 of HotSpot's attach protocol: an operation and three arguments, each ended
// by a zero byte. The answer is a status on a line of its own, and then the output.
func (p *process) exchange(ctx context.Context, command string) ([]byte, error) {
	connection, err := p.connect(ctx)
	if errors.Is(err, errNotListening) {
		connection, err = p.startListener(ctx)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }() // The answer shows whether the command arrived.
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	var answer bytes.Buffer
	if _, err = fmt.Fprintf(connection, "1\x00jcmd\x00%s\x00\x00\x00", command); err == nil {
		err = copyAtMost(&answer, connection, maxToolOutput)
	}
	if answer.Len() == 0 && ctx.Err() == nil {
		return nil, errHungUp
	}
	return answer.Bytes(), err
}

func (p *process) socket() string { return p.file("root" + p.temp() + "/.java_pid" + p.innerPID) }

// errNotListening also stands for the socket that a killed JVM with the same pid has left behind.
var errNotListening = errors.New("the JVM has no attach socket")

func (p *process) connect(ctx context.Context) (net.Conn, error) {
	if info, err := os.Lstat(p.socket()); err != nil || info.Mode().Type() != fs.ModeSocket {
		return nil, errNotListening
	}
	connection, err := p.dial(ctx)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, errNotListening
	} else if err != nil {
		return nil, err
	}
	if listener, err := peer(connection); err == nil && listener != p.pid {
		return nil, errors.Join(errors.New("another process has this JVM's attach socket, as when two containers share /tmp"), connection.Close())
	}
	return connection, nil
}

func (p *process) dial(ctx context.Context) (connection net.Conn, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if p.wantsOwner {
			// The raw calls change this thread alone. It is never unlocked, so it ends with the goroutine.
			runtime.LockOSThread()
			const unchanged = ^uintptr(0)
			_, _, errno := unix.RawSyscall(unix.SYS_SETRESGID, unchanged, uintptr(p.gid), unchanged)
			if errno == 0 {
				_, _, errno = unix.RawSyscall(unix.SYS_SETRESUID, unchanged, uintptr(p.uid), unchanged)
			}
			if errno != 0 {
				err = fmt.Errorf("this JVM answers only its own user; run taskdump as user %d", p.uid)
				return
			}
		}
		connection, err = new(net.Dialer).DialContext(ctx, "unix", p.socket())
	}()
	<-done
	return connection, err
}

// peer returns the pid of the process that listens at the other end.
func peer(connection net.Conn) (pid int, err error) {
	raw, err := connection.(*net.UnixConn).SyscallConn()
	if err != nil {
		return 0, err
	}
	var credentials *unix.Ucred
	controlErr := raw.Control(func(fd uintptr) { credentials, err = unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED) })
	if err = errors.Join(controlErr, err); err != nil {
		return 0, err
	}
	return int(credentials.Pid), nil
}

// startListener sends SIGQUIT. A JVM that then finds the marker opens its socket. Any other prints a
// thread dump to its log, so there is no second try.
func (p *process) startListener(ctx context.Context) (net.Conn, error) {
	if p.signalled {
		return nil, errNotListening
	}
	if err := p.checkAttachSignal(); err != nil {
		return nil, err
	}
	temp, err := p.openTemp()
	if err != nil {
		return nil, err
	}
	defer func() { _ = temp.Close() }() // Nothing was written.
	marker := ".attach_pid" + p.innerPID
	_ = temp.Remove(marker) // An attach that was killed may have left one.
	file, err := temp.OpenFile(marker, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return nil, fmt.Errorf("attaching needs a writable /tmp in the JVM's file system: %w", err)
	}
	defer func() { _ = temp.Remove(marker) }()
	if err := errors.Join(file.Close(), p.give(temp, marker)); err != nil {
		return nil, err
	}
	p.signalled = true
	if err := p.signal(syscall.SIGQUIT); err != nil {
		return nil, err
	}
	for !p.hasEnded() {
		if connection, err := p.connect(ctx); !errors.Is(err, errNotListening) {
			p.signalled = err != nil // It has obeyed, and may be asked again if a cleaner of /tmp takes its socket.
			return connection, err
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the JVM got one SIGQUIT and opened no attach socket; if attach is disabled, "+
				"its standard output now has a thread dump, and otherwise: %w", context.Cause(ctx))
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil, errEnded
}

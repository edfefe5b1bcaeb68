package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// execute runs a diagnostic command through the JVM's own jcmd.
//
// A JRE and most images have none, and the jcmd of JDK 17 or 21 cannot find a JVM that has a /tmp of
// its own: it signals it for ten seconds, which fills its log with dumps. There the command goes
// straight to the socket that jcmd would use.
func (p *process) execute(ctx context.Context, command []string) ([]byte, error) {
	if err := p.checkAlive(); err != nil {
		return nil, err
	}
	// A JVM with -Xrs would die of the signal, but listens from its start, and then none is sent.
	listens := p.listens()
	if !listens {
		if err := p.checkSignal(); err != nil {
			return nil, err
		}
	}
	// jcmd would take a dead socket for the JVM's, and give up.
	tools, hasJDK := p.ownJDK()
	if !listens && (!hasJDK || p.hasSocket()) {
		if err := p.startListener(ctx); err != nil {
			return nil, err
		}
	}
	if hasJDK {
		return tools.run(ctx, "jcmd", append([]string{strconv.Itoa(p.pid)}, command...)...)
	}
	return p.send(ctx, strings.Join(command, " "))
}

func (p *process) socket() string { return p.file("root" + p.temp() + "/.java_pid" + p.innerPID) }

// listens is false for the socket that a killed JVM with the same pid has left behind.
func (p *process) listens() bool {
	if !p.hasSocket() {
		return false
	}
	probe, err := net.DialTimeout("unix", p.socket(), time.Second)
	if err == nil {
		_ = probe.Close() // The JVM drops an empty request.
	}
	return !errors.Is(err, syscall.ECONNREFUSED)
}

func (p *process) hasSocket() bool {
	info, err := os.Lstat(p.socket())
	return err == nil && info.Mode().Type() == fs.ModeSocket
}

// startListener sends one SIGQUIT. A JVM that then finds the marker opens its socket, and prints no dump.
func (p *process) startListener(ctx context.Context) error {
	temp, err := p.openTemp()
	if err != nil {
		return err
	}
	defer func() { _ = temp.Close() }() // Nothing was written.
	marker := ".attach_pid" + p.innerPID
	_ = temp.Remove(marker) // An attach that was killed may have left one.
	file, err := temp.OpenFile(marker, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err != nil {
		return fmt.Errorf("attaching needs a writable /tmp in the JVM's file system: %w", err)
	}
	defer func() { _ = temp.Remove(marker) }()
	if err := errors.Join(file.Close(), p.give(temp, marker)); err != nil {
		return err
	}
	if err := syscall.Kill(p.pid, syscall.SIGQUIT); err != nil {
		return fmt.Errorf("signalling the JVM: %w", err)
	}
	for !p.listens() {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// send speaks version 1 of HotSpot's attach protocol: an operation and three arguments, each ended by
// a zero byte. The answer is a status on a line of its own, and then the output.
func (p *process) send(ctx context.Context, command string) ([]byte, error) {
	connection, err := new(net.Dialer).DialContext(ctx, "unix", p.socket())
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }() // The answer shows whether the command arrived.
	defer context.AfterFunc(ctx, func() { _ = connection.Close() })()
	var answer bytes.Buffer
	if _, err = fmt.Fprintf(connection, "1\x00jcmd\x00%s\x00\x00\x00", command); err == nil {
		err = copyAtMost(&answer, connection, maxToolOutput)
	}
	if answer.Len() == 0 && p.foreign() {
		return nil, fmt.Errorf("the JVM hung up, as JDK 8 does on any user but its own; run taskdump as user %d", p.uid)
	} else if err != nil {
		return nil, err
	}
	// A JVM that dies closes the socket just as one that has finished does.
	if err := p.checkAlive(); errors.Is(err, errEnded) {
		return nil, err
	}
	output, ok := bytes.CutPrefix(answer.Bytes(), []byte("0\n"))
	if !ok {
		return nil, complaint("the JVM", output)
	}
	return output, nil
}

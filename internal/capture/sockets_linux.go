package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"

	"taskdump/parse/memory"
)

// A socketTable is what the kernel knows of the connections in a process's network namespace. It is read
// when first asked.
type socketTable struct {
	process     *process
	connections map[uint64]connection // by inode
}

type connection struct {
	peer           string
	inbound        bool
	unsent, unread uint32
}

// describe adds the kernel's facts to a socket, unless it is a pipe, a listener or a Unix socket.
func (t *socketTable) describe(socket *memory.Socket) error {
	link, err := os.Readlink(t.process.file("fd/" + strconv.Itoa(socket.Descriptor)))
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("only user %d or root may list the descriptors of this process", t.process.uid)
	}
	inode, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(link, "socket:["), "]"), 10, 64)
	if err == nil {
		if t.connections == nil {
			t.read()
		}
		c := t.connections[inode]
		socket.Peer, socket.Inbound, socket.Unsent, socket.Unread = c.peer, c.inbound, c.unsent, c.unread
	}
	return nil
}

func (t *socketTable) read() {
	const listening = 0x0a
	t.connections = map[uint64]connection{}
	proc, err := procfs.NewFS(t.process.file(""))
	if err != nil {
		return
	}
	// A table is missing where its protocol is switched off.
	tcp, _ := proc.NetTCP()   //nolint:staticcheck // Netlink, its successor, sees only our own network namespace.
	tcp6, _ := proc.NetTCP6() //nolint:staticcheck // Likewise.
	udp, _ := proc.NetUDP()
	udp6, _ := proc.NetUDP6()
	served := map[uint64]bool{}
	for _, line := range slices.Concat(tcp, tcp6) {
		served[line.LocalPort] = served[line.LocalPort] || line.St == listening
	}
	for i, line := range slices.Concat(tcp, tcp6, procfs.NetTCP(udp), procfs.NetTCP(udp6)) {
		if line.RemPort != 0 {
			t.connections[line.Inode] = connection{
				peer:    net.JoinHostPort(line.RemAddr.String(), strconv.FormatUint(line.RemPort, 10)),
				inbound: i < len(tcp)+len(tcp6) && served[line.LocalPort], unsent: uint32(line.TxQueue), unread: uint32(line.RxQueue),
			}
		}
	}
}

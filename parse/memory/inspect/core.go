package inspect

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"taskdump/parse/memory"
)

// An extent is a range of addresses whose bytes are in a file.
type extent struct {
	Range
	file   io.ReaderAt
	offset uint64
}

// extents are in the order of their addresses.
type extents []extent

func (all extents) find(address uint64) (extent, bool) {
	after := sort.Search(len(all), func(i int) bool { return all[i].Start > address })
	if after == 0 || !all[after-1].has(address) {
		return extent{}, false
	}
	return all[after-1], true
}

// A core is the memory of a core file. The pages that it leaves out are the executable's.
type core struct {
	dumped, mapped extents
	writable       []Range

	pid     int
	entry   uint64
	threads []registers
}

func (c *core) Gather(pieces []Piece) error {
	for i, piece := range pieces {
		for address, rest := piece.Address, piece.Data; len(rest) > 0; {
			e, ok := c.dumped.find(address)
			if !ok {
				e, ok = c.mapped.find(address)
			}
			size := min(uint64(len(rest)), e.End-address)
			if !ok || !e.read(rest[:size], address) {
				pieces[i].Data = nil
				break
			}
			address, rest = address+size, rest[size:]
		}
	}
	return nil
}

func (e extent) read(into []byte, address uint64) bool {
	offset := int64(e.offset + address - e.Start)
	if offset < 0 {
		return false
	}
	n, _ := e.file.ReadAt(into, offset)
	return n == len(into)
}

// Core reads the goroutines in a core file of a Linux process, given the executable that the process ran.
func Core(ctx context.Context, coreFile, executable io.ReaderAt) (*memory.File, error) {
	dump, err := readHeaders(coreFile)
	if err != nil {
		return nil, fmt.Errorf("the core: %w", err)
	}
	program, err := readHeaders(executable)
	if err != nil {
		return nil, fmt.Errorf("the executable: %w", err)
	}
	c := &core{}
	for _, segment := range dump.segments {
		switch elf.ProgType(segment.Type) {
		case elf.PT_NOTE:
			c.readNotes(io.NewSectionReader(coreFile, int64(segment.Off), int64(min(segment.Filesz, maxNotes))))
		case elf.PT_LOAD:
			if segment.Filesz > 0 {
				c.dumped = append(c.dumped, extent{Range{segment.Vaddr, segment.Vaddr + segment.Filesz}, coreFile, segment.Off})
			}
		}
	}
	slices.SortFunc(c.dumped, func(a, b extent) int { return cmp.Compare(a.Start, b.Start) })
	if err := c.mapExecutable(program, executable); err != nil {
		return nil, err
	}
	file, err := c.read(ctx)
	if err != nil && ctx.Err() == nil && slices.ContainsFunc(c.dumped, extent.isCut) {
		return nil, errCut
	}
	return file, err
}

func (c *core) read(ctx context.Context) (*memory.File, error) {
	p, err := Open(c, c.writable)
	if err != nil {
		return nil, err
	}
	p.frozen, p.threads = true, c.threads
	file, err := p.Read(ctx, 0)
	if err == nil {
		file.PID = c.pid
	}
	return file, err
}

var (
	errCut      = errors.New("the core is cut short; a limit such as ulimit -c, or a full disk, does that")
	errMismatch = errors.New("the core is not of this executable; name the very build that the process ran")
)

func (e extent) isCut() bool { return !e.read(make([]byte, 1), e.End-1) }

// mapExecutable puts the executable where the process had it, which the address of its entry point tells.
func (c *core) mapExecutable(program headers, file io.ReaderAt) error {
	shift := c.entry - program.Entry
	if c.entry == 0 {
		return errors.New("the core is damaged: it does not say where the executable was loaded")
	} else if shift%pageSize != 0 || shift != 0 && elf.Type(program.Type) != elf.ET_DYN {
		return errMismatch
	}
	for _, segment := range program.segments {
		if elf.ProgType(segment.Type) != elf.PT_LOAD {
			continue
		}
		start, padding := segment.Vaddr+shift, segment.Vaddr%pageSize
		end := (start + segment.Filesz + pageSize - 1) &^ (pageSize - 1)
		e := extent{Range{start - padding, end}, file, segment.Off - padding}
		if c.mapped = append(c.mapped, e); elf.ProgFlag(segment.Flags)&elf.PF_W != 0 {
			c.writable = append(c.writable, Range{start, start + segment.Filesz})
		}
		// The first page, which has the build id, is dumped for the very purpose of this check.
		if dumped, ok := c.dumped.find(e.Start); ok && e.offset == 0 {
			ours, theirs := make([]byte, pageSize), make([]byte, pageSize)
			if e.read(ours, e.Start) && dumped.read(theirs, e.Start) && !bytes.Equal(ours, theirs) && !sameBuild(ours, theirs) {
				return errMismatch
			}
		}
	}
	slices.SortFunc(c.mapped, func(a, b extent) int { return cmp.Compare(a.Start, b.Start) })
	return nil
}

// sameBuild compares Go's build ids in the first pages of two executables, one of which may have been stripped since.
func sameBuild(a, b []byte) bool {
	const noteEnd, idSize = "\x04\x00\x00\x00Go\x00\x00", 64
	_, idA, _ := bytes.Cut(a, []byte(noteEnd))
	_, idB, _ := bytes.Cut(b, []byte(noteEnd))
	return len(idA) >= idSize && bytes.HasPrefix(idB, idA[:idSize])
}

// The notes of a core.
const (
	maxNotes = 64 << 20

	statusNote  = 1
	processNote = 3
	vectorNote  = 6

	threadPCAt  = 112 + 16*word
	threadSPAt  = 112 + 19*word
	processIDAt = 24
	entryKey    = 9
)

func (c *core) readNotes(r io.Reader) {
	const headerSize = 12
	padded := func(size uint32) uint64 { return (uint64(size) + 3) &^ 3 }
	content, _ := io.ReadAll(r) // What a cut note lacks is zeros.
	for notes := block(content); len(notes) >= headerSize; {
		owner, body := notes.from(headerSize), notes.from(headerSize+padded(notes.u32(0)))
		kind, size := notes.u32(8), padded(notes.u32(4))
		notes, body = body.from(size), body[:min(uint64(len(body)), size)]
		switch {
		case !bytes.HasPrefix(owner, []byte("CORE")):
		case kind == statusNote:
			c.threads = append(c.threads, registers{pc: body.u64(threadPCAt), sp: body.u64(threadSPAt)})
		case kind == processNote:
			c.pid = int(body.u32(processIDAt))
		case kind == vectorNote:
			for ; len(body) > 0; body = body.from(2 * word) {
				if body.word(0) == entryKey {
					c.entry = body.word(1)
				}
			}
		}
	}
}

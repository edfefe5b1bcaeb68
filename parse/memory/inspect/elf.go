package inspect

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// HeadSize is how much of a file [Kind] needs.
const HeadSize = 20

// Kind returns what sort of ELF file starts with head, or ET_NONE if it is none.
func Kind(head []byte) elf.Type {
	const typeAt = 16
	if !bytes.HasPrefix(head, []byte(elf.ELFMAG)) {
		return elf.ET_NONE
	}
	return elf.Type(block(head).u32(typeAt))
}

// headers are an ELF file's own and those of its segments. Package elf would insist on the sections too, which
// come last and so are lost when a core is cut.
type headers struct {
	elf.Header64
	segments []elf.Prog64
}

func readHeaders(file io.ReaderAt) (h headers, err error) {
	damaged := errors.New("its ELF headers are damaged")
	at := func(offset uint64) io.Reader { return io.NewSectionReader(file, int64(offset), maxNotes) }
	if binary.Read(at(0), binary.LittleEndian, &h.Header64) != nil || !bytes.HasPrefix(h.Ident[:], []byte(elf.ELFMAG)) || int64(h.Phoff) < 0 {
		return h, damaged
	}
	if err := CheckMachine(elf.Machine(h.Machine)); err != nil {
		return h, err
	}
	h.segments = make([]elf.Prog64, h.Phnum)
	if binary.Read(at(h.Phoff), binary.LittleEndian, h.segments) != nil {
		return h, damaged
	}
	return h, nil
}

// CheckMachine refuses a program for any architecture but amd64.
func CheckMachine(machine elf.Machine) error {
	if machine == elf.EM_X86_64 {
		return nil
	}
	name := strings.ToLower(strings.TrimPrefix(machine.String(), "EM_"))
	return fmt.Errorf("it is built for %s, and taskdump reads the memory of amd64 programs only; %s", name, wayOut)
}

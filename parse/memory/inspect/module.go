package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"taskdump/parse/memory"
)

// The releases that are read, and those at which something that no type describes changed.
const (
	oldestRelease = 21
	newestRelease = 27

	adjacentDefersRelease = 22
	labelListRelease      = 24
	itabTableRelease      = 27
)

const wayOut = "name the URL of its pprof server instead, or analyze a text dump"

func missing(what string) error {
	return fmt.Errorf("the Go runtime's %s cannot be found, so the program is obfuscated or its memory damaged; %s", what, wayOut)
}

func supported(version string) (release string, minor int, err error) {
	release, ok := memory.Release(version)
	if !ok {
		return "", 0, errors.New("it was built with no numbered release of Go; " + wayOut)
	}
	number, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(release, "go1."), "rc", "."), ".")
	if minor, _ = strconv.Atoi(number); minor < oldestRelease || minor > newestRelease {
		err = fmt.Errorf("it was built with %s, and taskdump reads the memory of Go 1.%d to 1.%d; %s", release, oldestRelease, newestRelease, wayOut)
	}
	return release, minor, err
}

// findVersion is empty if the segment has no Go build information.
func findVersion(space Space, segment Range) (version, build string, err error) {
	const flagsAt, inlineFlag, lengthAt = 15, 2, 32
	err = scan(space, segment, func(address uint64, rest block) bool {
		if rest[0] != 0xff || !bytes.HasPrefix(rest[1:], []byte(" Go buildinf:")) {
			return false
		}
		if rest.u8(flagsAt)&inlineFlag == 0 { // Before Go 1.18, it has the address of the string.
			header := fetch(space, rest.word(2), 2*word)
			version = string(fetch(space, header.word(0), min(header.word(1), scanReach)))
		} else {
			text := rest.from(lengthAt + 1)
			version = string(text[:min(len(text), int(rest.u8(lengthAt)))])
			build = readBuild(space, address+lengthAt+1+uint64(len(version)))
		}
		return true
	})
	return version, build, err
}

// A module is the runtime's table of contents for the executable.
type module struct {
	*image
	minor int

	names, units, files, pcTables, records uint64 // the starts of tables
	index, functions                       uint64 // the table of functions by address, and their number
	funcData                               uint64
	text, data, bss, types                 Range

	wrapperID uint8
	sites     map[siteKey]*site
	typeNames map[uint64]string
	deferrals map[uint64]deferral
}

func findModule(space Space, segments []Range, minor int) (*module, error) {
	const magic, namesOffsetWord, maxFunctions = 0xfffffff1, 4, 1 << 24
	m := &module{
		image: &image{space, map[uint64]block{}}, minor: minor,
		sites: map[siteKey]*site{}, typeNames: map[uint64]string{}, deferrals: map[uint64]deferral{},
	}
	for _, segment := range segments {
		err := scan(space, segment, func(_ uint64, data block) bool {
			// It starts with the addresses of the tables' header and of the names, which follow that closely.
			header, names := data.word(0), data.word(1)
			if names <= header || names-header > scanReach || data.word(2) != data.word(3) {
				return false
			}
			if start := m.bytes(header, scanReach); start.u32(0) == magic && header+start.word(namesOffsetWord) == names {
				m.readContents(data)
			}
			return m.names != 0
		})
		if err != nil {
			return nil, err
		}
		if m.names != 0 && m.functions < maxFunctions {
			return m, nil
		}
	}
	return nil, missing("table of functions")
}

// readContents reads runtime.moduledata, which has no type descriptor.
func (m *module) readContents(data block) {
	span := func(first uint64) Range { return Range{data.word(first), data.word(first + 1)} }
	m.names, m.units, m.files, m.pcTables, m.records = data.word(1), data.word(4), data.word(7), data.word(10), data.word(13)
	m.index, m.functions = data.word(16), data.word(17)-1
	m.text, m.data, m.bss, m.types, m.funcData = span(22), span(26), span(28), span(37), data.word(40)
	if m.minor >= itabTableRelease {
		m.types.End, m.funcData = data.word(39), data.word(43)
	}
}

func (p *Program) findGlobals() error {
	// The linker marks deferreturn as a wrapper. The number for that differs between releases.
	wrapper, adder := p.named("runtime.deferreturn"), p.named("runtime.allgadd")
	if p.allgs = p.sliceNamedBy(adder); wrapper == nil || p.allgs == 0 {
		return missing("list of goroutines")
	}
	p.wrapperID = wrapper.id()
	const firstReason = "GC assist marking"
	err := scan(p.space, p.data, func(address uint64, rest block) bool {
		if rest.word(1) == 0 && rest.word(3) == uint64(len(firstReason)) && string(p.bytes(rest.word(2), rest.word(3))) == firstReason {
			p.reasons = address
		}
		return p.reasons != 0
	})
	if err == nil && p.reasons == 0 {
		return missing("list of wait reasons")
	}
	return err
}

// sliceNamedBy returns the global slice that a function appends to: the one of which it names all three words.
func (m *module) sliceNamedBy(f *function) uint64 {
	if f == nil {
		return 0
	}
	var globals []uint64
	named := map[uint64]bool{}
	for code, pc := m.bytes(f.entry, min(f.end-f.entry, pageSize)), f.entry; len(code) > 0; {
		instruction, err := x86asm.Decode(code, 64)
		if err != nil || instruction.Len == 0 {
			break
		}
		code, pc = code.from(uint64(instruction.Len)), pc+uint64(instruction.Len)
		for _, argument := range instruction.Args {
			if operand, ok := argument.(x86asm.Mem); ok && operand.Base == x86asm.RIP {
				global := pc + uint64(int32(operand.Disp))
				globals, named[global] = append(globals, global), true
			}
		}
	}
	for _, global := range globals {
		if m.bss.has(global) && named[global+word] && named[global+2*word] && fetch(m.space, global, 2*word).word(1) < maxGoroutines {
			return global
		}
	}
	return 0
}

const maxGoroutines = 1 << 24

// listGoroutines returns the addresses of all goroutines, dead ones included. The list only grows.
func (p *Program) listGoroutines() ([]uint64, error) {
	header := []Piece{{p.allgs, make([]byte, 2*word)}}
	for range maxAttempts {
		if err := p.space.Gather(header); err != nil {
			return nil, err
		}
		start, count := block(header[0].Data).word(0), block(header[0].Data).word(1)
		if count == 0 || count > maxGoroutines || fetch(p.space, start+(count-1)*word, word).word(0) == 0 {
			continue // An append stores the length first.
		}
		list := fetch(p.space, start, count*word)
		if list == nil || fetch(p.space, p.allgs, word).word(0) != start {
			continue
		}
		addresses := make([]uint64, count)
		for i := range addresses {
			addresses[i] = list.word(uint64(i))
		}
		if p.frozen && len(slices.Compact(slices.Sorted(slices.Values(addresses)))) < len(addresses)/2 {
			break // A damaged list could have one large goroutine read without end.
		}
		return addresses, nil
	}
	return nil, missing("list of goroutines")
}

func (p *Program) waitReason(index uint8) string {
	const longest = 64
	header := p.bytes(p.reasons+uint64(index)*2*word, 2*word)
	return string(p.bytes(header.word(0), min(header.word(1), longest)))
}

package capture

import (
	"bytes"
	"crypto/subtle"
	"debug/elf"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/prometheus/procfs"

	"taskdump/parse"
	"taskdump/parse/memory/inspect"
	"taskdump/report"
)

// dumpCore makes a core as the kernel would: the writable pages and the executable's first. Whether the kernel
// itself leaves one where a test can find it is up to the machine; the tests of the releases rely on that.
func (s *subject) dumpCore(t testing.TB) []byte {
	t.Helper()
	s.stop(t)
	p := &process{pid: s.pid}
	vector, err := os.ReadFile(p.file("auxv"))
	check(t, err)
	proc, err := procfs.NewProc(p.pid)
	check(t, err)
	mappings, err := proc.ProcMaps()
	check(t, err)

	const vectorNote, headerSize, segmentSize, bodyAt = 6, 64, 56, 64 << 10
	body, _ := binary.Append(nil, binary.LittleEndian, [...]uint32{5, uint32(len(vector)), vectorNote})
	body = slices.Concat(body, []byte("CORE\x00\x00\x00\x00"), vector)
	segments := []elf.Prog64{{Type: uint32(elf.PT_NOTE), Off: bodyAt, Filesz: uint64(len(body))}}
	for i, m := range mappings {
		piece := []inspect.Piece{{Address: uint64(m.StartAddr)}}
		if m.Perms.Write {
			piece[0].Data = make([]byte, m.EndAddr-m.StartAddr)
		} else if i == 0 {
			piece[0].Data = make([]byte, os.Getpagesize())
		}
		check(t, (&liveSpace{process: p}).Gather(piece))
		segments = append(segments, elf.Prog64{Type: uint32(elf.PT_LOAD), Off: uint64(bodyAt + len(body)), Vaddr: piece[0].Address, Filesz: uint64(len(piece[0].Data))})
		body = append(body, piece[0].Data...)
	}
	header := elf.Header64{Type: uint16(elf.ET_CORE), Machine: uint16(elf.EM_X86_64), Phoff: headerSize, Phentsize: segmentSize, Phnum: uint16(len(segments))}
	copy(header.Ident[:], elf.ELFMAG)
	core, _ := binary.Append(nil, binary.LittleEndian, header)
	core, _ = binary.Append(core, binary.LittleEndian, segments)
	return slices.Concat(core, make([]byte, bodyAt-len(core)), body)
}

func TestCore(t *testing.T) {
	s := startPlainSubject(t)
	dump, core := s.order(t, "dump"), s.dumpCore(t)
	save := func(content []byte) string {
		path := filepath.Join(t.TempDir(), "core")
		check(t, os.WriteFile(path, content, privateFile))
		return path
	}
	whole := save(core)
	p := readTarget(t, coreTarget(t, whole, s.Path))
	wantAsInText(t, p, dump)
	s.wantFacts(t, p)

	self, err := os.Executable()
	check(t, err)
	forARM := slices.Clone(core[:1<<10])
	binary.LittleEndian.PutUint16(forARM[18:], uint16(elf.EM_AARCH64))
	for want, target := range map[string]Target{
		"not of this executable": coreTarget(t, whole, self),
		"cut short":              coreTarget(t, save(core[:100<<10]), s.Path),
		"headers are damaged":    coreTarget(t, save(core[:100]), s.Path),
		"built for aarch64":      coreTarget(t, save(forARM), s.Path),
	} {
		wantError(t, captureOne(t, target, quick(3)).Err, want)
	}
	_, _, err = Cores([]string{whole})
	wantError(t, err, "name one executable")
}

// A patched file notes the words that are read of it, and has some of them changed.
type patched struct {
	content []byte
	read    map[int64]bool
}

func (p patched) ReadAt(into []byte, offset int64) (int, error) {
	const scanned = 64 << 10 // Few words of so long a read matter.
	for at := offset; p.read != nil && len(into) < scanned && at < min(offset+int64(len(into)), int64(len(p.content))-8); at += 8 {
		if binary.LittleEndian.Uint64(p.content[at:]) != 0 {
			p.read[at] = true
		}
	}
	return bytes.NewReader(p.content).ReadAt(into, offset)
}

// FuzzCore damages the very words that the reader looks at, in a real core and its executable. Each ten bytes of
// the input pick a word and change it.
func FuzzCore(f *testing.F) {
	s := startPlainSubject(f)
	executable, err := os.ReadFile(s.Path)
	check(f, err)
	core, program := patched{s.dumpCore(f), map[int64]bool{}}, patched{executable, map[int64]bool{}}
	_, err = inspect.Core(f.Context(), core, program)
	check(f, err)
	var words [2][][]byte
	for i, file := range []patched{core, program} {
		for _, at := range slices.Sorted(maps.Keys(file.read)) {
			words[i] = append(words[i], file.content[at:][:8])
		}
	}
	core.read, program.read = nil, nil
	random := rand.NewChaCha8([32]byte{})
	for i := range 40 {
		seed := make([]byte, 10*(1+i*i))
		_, _ = random.Read(seed)
		f.Add(seed, i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, changes []byte, inCore bool) {
		chosen := words[1]
		if inCore {
			chosen = words[0]
		}
		flip := func() {
			for change := range slices.Chunk(changes[:len(changes)/10*10], 10) {
				word := chosen[int(binary.LittleEndian.Uint16(change))*len(chosen)>>16]
				// A change in few bytes leaves an address plausible.
				subtle.XORBytes(word, word, change[2:3+change[9]%8])
			}
		}
		flip()
		defer flip()
		file, err := inspect.Core(t.Context(), core, program)
		if err != nil {
			return
		}
		incident, err := parse.Reader(t.Context(), "core", file.Reader())
		check(t, err)
		for _, p := range incident.Processes {
			check(t, p.Validate())
		}
		report.Analyze(incident, report.Options{Detail: true})
	})
}

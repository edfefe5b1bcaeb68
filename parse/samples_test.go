package parse_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

var rounds = flag.Int("rounds", 1, "how many times over to run the seeded property tests")

// goDump returns a debug=2 dump of main and of workers whose ids follow after.
func goDump(after, workers int) string {
	var b strings.Builder
	b.WriteString("goroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1c\n")
	for i := range workers {
		fmt.Fprintf(&b, "\ngoroutine %d [chan send]:\nmain.work()\n\t/src/main.go:20 +0x2a\ncreated by main.start in goroutine 1\n\t/src/main.go:15 +0x3b\n", after+1+i)
	}
	return b.String()
}

// goProfile returns a debug=1 profile of the given type that counts the workers of goDump.
func goProfile(kind string, workers int) string {
	return fmt.Sprintf("%s profile: total %d\n%[2]d @ 0x48aaee 0x6bbe89 0x4923c1\n#\t0x6bbe88\tmain.work+0x2a\t/src/main.go:20\n\n", kind, workers)
}

// jstack returns a dump of the given thread entries. The pid is left out if it is zero.
func jstack(pid int, at string, threads ...string) string {
	head := ""
	if pid != 0 {
		head = fmt.Sprintf("%d:\n", pid)
	}
	return head + "2026-05-02 " + at + "\nFull thread dump OpenJDK 64-Bit Server VM (21.0.3+9-LTS mixed mode):\n\n" +
		strings.Join(threads, "\n") + "\nJNI global refs: 9, weak refs: 0\n"
}

func thread(id int, name string, cpuMillis int, functions ...string) string {
	entry := fmt.Sprintf("%q #%d prio=5 os_prio=0 cpu=%d.00ms tid=0x00007f01 nid=%d runnable\n   java.lang.Thread.State: RUNNABLE\n", name, id, cpuMillis, 100+id)
	for _, function := range append(functions, "java.lang.Thread.run") {
		entry += "\tat " + function + "(App.java:7)\n"
	}
	return entry
}

// jcmdJSON returns a JDK 21 dump of the platform thread main and of some virtual threads.
func jcmdJSON(pid int, at string, virtual int) string {
	threads := `{"tid":"1","name":"main","stack":["shop.Main.main(Main.java:9)"]}`
	for i := range virtual {
		threads += fmt.Sprintf(`,{"tid":"%d","name":"","stack":["shop.Cart.load(Cart.java:3)","java.base/java.lang.VirtualThread.run(VirtualThread.java:309)"]}`, 50+i)
	}
	return fmt.Sprintf(`{"threadDump":{"processId":"%d","time":"2026-05-02T%s.25Z","runtimeVersion":"21.0.3+9-LTS",`+
		`"threadContainers":[{"container":"<root>","parent":null,"owner":null,"threads":[%s],"threadCount":"%d"}]}}`, pid, at, threads, 1+virtual)
}

// Packing into memory fails only by a mistake in a test.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func write(w io.Writer, content string) {
	_, err := io.WriteString(w, content)
	must(err)
}

func gzipped(content string) string {
	var b bytes.Buffer
	w, err := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	must(err)
	write(w, content)
	must(w.Close())
	return b.String()
}

func zstded(content string) string {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	must(err)
	return string(w.EncodeAll([]byte(content), nil))
}

func (f folder) zip(method uint16) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		must(err)
		write(w, f[name])
	}
	must(archive.Close())
	return b.String()
}

func (f folder) tar() string {
	var b bytes.Buffer
	archive := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(f[name])), Mode: 0o600}))
		write(archive, f[name])
	}
	must(archive.Close())
	return b.String()
}

package batch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"taskdump/identity"
	"taskdump/internal/bucket"
)

// A file is one object under the root, and what its path says.
type file struct {
	key     string
	version digest
	problem string // why it is not to be opened
	skipped bool   // the problem is no damage
	place
	hash digest // of its instance
}

// name returns the path under which the file is reported.
func (f *file) name() string { return cmp.Or(path.Clean("/" + f.key)[1:], f.key) }

// A listing is sorted in this many runs of hashes, each of which waits on disk in blocks.
const (
	binBits   = 8
	blockSize = 8 << 10
)

// An inventory is the files of one shard. Its memory does not grow with them until there are millions.
type inventory struct {
	pattern Pattern
	shard   Shard
	shares  []digest // of all shards, since the listing shows them anyway
	files   int      // in this shard

	bins  [1 << binBits]bin
	spill scratch
}

type bin struct {
	blocks [][2]int64 // where each starts and ends in the spill
	tail   []byte
}

// takeInventory lists the root, but for the keys that begin with skip, if that is not empty.
func takeInventory(ctx context.Context, root bucket.Store, skip string, options *Options) (_ *inventory, err error) {
	inv := &inventory{pattern: options.Pattern, shard: options.Shard, shares: make([]digest, options.Shard.Count)}
	defer func() {
		if err != nil {
			inv.spill.close()
		}
	}()
	listed, matched, example := 0, 0, ""
	for object, err := range root.List(ctx, "") {
		if err != nil {
			return nil, err
		}
		if skip != "" && strings.HasPrefix(object.Key, skip) {
			continue
		}
		f := newFile(object)
		if listed++; f.locate(inv.pattern) {
			matched++
		} else {
			example = max(example, f.name())
		}
		if err := inv.add(&f); err != nil {
			return nil, err
		}
		options.Progress(Progress{Listing: true, Files: listed})
	}
	switch {
	case listed == 0:
		return nil, fmt.Errorf("%s holds no files", root)
	case matched == 0:
		return nil, fmt.Errorf("no path under %s matches the pattern %s; one of them is %s", root, inv.pattern, example)
	}
	return inv, nil
}

func newFile(object bucket.Object) file {
	f := file{key: object.Key, version: digestOf(object.Version), skipped: errors.Is(object.Err, bucket.ErrNotFile)}
	if failure, ok := errors.AsType[*fs.PathError](object.Err); ok {
		f.problem = failure.Err.Error()
	} else if object.Err != nil {
		f.problem = object.Err.Error()
	}
	return f
}

// locate reads the file's path, and reports whether it matches the pattern.
func (f *file) locate(pattern Pattern) (matches bool) {
	if f.place, matches = pattern.place(f.name()); !matches && f.problem == "" {
		f.problem, f.skipped = "its path does not match the pattern", true
	}
	f.hash = digestOf(f.instance)
	return matches
}

func (inv *inventory) add(f *file) error {
	index, offset := inv.shard.locate(f.hash)
	if inv.shares[index] += f.fingerprint(); index != inv.shard.Index {
		return nil
	}
	inv.files++
	b := &inv.bins[offset>>(64-binBits)]
	if b.tail = f.appendTo(b.tail); len(b.tail) < blockSize {
		return nil
	}
	start := inv.spill.size
	_, err := inv.spill.Write(b.tail)
	b.blocks, b.tail = append(b.blocks, [2]int64{start, inv.spill.size}), b.tail[:0]
	return err
}

func (f *file) fingerprint() digest { return digestOf(f.key, f.problem) ^ f.version }

// appendTo writes what cannot be worked out again from the key.
func (f *file) appendTo(buffer []byte) []byte {
	buffer = binary.LittleEndian.AppendUint64(buffer, uint64(f.version))
	for _, text := range []string{f.key, f.problem} {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(text))), text...)
	}
	if f.skipped {
		return append(buffer, 1)
	}
	return append(buffer, 0)
}

func nextFile(buffer *bytes.Buffer) file {
	text := func() string {
		length, _ := binary.ReadUvarint(buffer) // It is what appendTo wrote.
		return string(buffer.Next(int(length)))
	}
	return file{version: digest(binary.LittleEndian.Uint64(buffer.Next(8))), key: text(), problem: text(), skipped: buffer.Next(1)[0] == 1}
}

// instances yields the files of each instance, in the order of their hashes. It can be called once.
func (inv *inventory) instances() iter.Seq2[[]file, error] {
	return func(yield func([]file, error) bool) {
		for i := range inv.bins {
			files, err := inv.load(&inv.bins[i])
			if err != nil {
				yield(nil, err)
				return
			}
			for instance := range runs(files, func(a, b *file) bool { return a.instance == b.instance && a.service == b.service }) {
				if !yield(instance, nil) {
					return
				}
			}
		}
	}
}

func (inv *inventory) load(b *bin) ([]file, error) {
	var buffer bytes.Buffer
	for _, block := range b.blocks {
		if _, err := io.Copy(&buffer, inv.spill.section(block[0], block[1])); err != nil {
			return nil, err
		}
	}
	buffer.Write(b.tail)
	*b = bin{}
	var files []file
	for buffer.Len() > 0 {
		f := nextFile(&buffer)
		f.locate(inv.pattern)
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), strings.Compare(a.instance, b.instance), strings.Compare(a.service, b.service), identity.CompareNames(a.key, b.key))
	})
	return files, nil
}

// runs cuts items wherever one does not go with the one before it.
func runs[T any](items []T, together func(before, next *T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start := 0
		for i := range items {
			if i+1 == len(items) || !together(&items[i], &items[i+1]) {
				if !yield(items[start : i+1]) {
					return
				}
				start = i + 1
			}
		}
	}
}

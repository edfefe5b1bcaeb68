package watch

import (
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"

	"taskdump/internal/atomicfile"
)

// What lies in the watcher's folder.
const (
	incidentsFolder = "incidents"
	keptFolder      = "kept"
	historyFolder   = "history"
	reserveFile     = "reserve"

	draftPrefix = ".draft-" // of a folder that is being filled

	privateFolder = 0o700
	privateFile   = 0o600
)

// MinDisk is the least [Config.MaxDisk].
const MinDisk = 16 << 20

// The shares of [Config.MaxDisk], in parts of it.
const (
	historyPart = 2
	reservePart = 16
	maxReserve  = 16 << 20
)

// block is the unit in which files and folders take space.
const block = 4096

func blocks(size int64) int64 { return (size + block - 1) / block * block }

// A disk is the watcher's folder. Half of its limit is for the histories, and the rest for incidents.
type disk struct {
	dir   string
	limit int64
	log   *slog.Logger
	lock  io.Closer

	writeFile func(name string, data []byte, durable bool) error

	mutex sync.Mutex
	full  complaint
}

func openDisk(dir string, limit int64, log *slog.Logger) (*disk, error) {
	if err := os.MkdirAll(dir, privateFolder); err != nil {
		return nil, err
	}
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	d := &disk{dir: dir, limit: limit, log: log, lock: lock, writeFile: writeFile}
	// A folder that can never be written is a mistake, but a full disk may well be why we were restarted.
	if err := d.fillReserve(); errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil, errors.Join(err, lock.Close())
	}
	return d, nil
}

func (d *disk) close() { _ = d.lock.Close() } // Nothing was written.

func (d *disk) path(parts ...string) string { return filepath.Join(d.dir, filepath.Join(parts...)) }

func (d *disk) reserveSize() int64 { return min(d.limit/reservePart, maxReserve) }

func (d *disk) forHistories() int64 { return d.limit / historyPart }

func (d *disk) forIncidents() int64 { return d.limit - d.forHistories() - d.reserveSize() }

// fillReserve holds some space back, for the incident that comes when others have filled the disk.
func (d *disk) fillReserve() error {
	if info, err := os.Stat(d.path(reserveFile)); err == nil && info.Size() == d.reserveSize() {
		return nil
	}
	file, err := os.OpenFile(d.path(reserveFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	if err != nil {
		return err
	}
	const plenty = 4 // times the reserve. To take the last of a disk would harm the service that shares it.
	if freeSpace(d.dir) < plenty*d.reserveSize() {
		return errors.Join(file.Close(), os.Remove(file.Name()))
	}
	zeros := make([]byte, 16*block)
	for left := d.reserveSize(); left > 0 && err == nil; left -= int64(len(zeros)) {
		_, err = file.Write(zeros[:min(left, int64(len(zeros)))])
	}
	return errors.Join(err, file.Close())
}

// withReserve gives up the reserve if write fails without it.
func (d *disk) withReserve(write func() error) error {
	err := write()
	if err != nil && os.Remove(d.path(reserveFile)) == nil {
		err = write()
	}
	return err
}

// note records how a write went.
func (d *disk) note(err error) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.full.note(d.log, "writing to --out", err)
	return err
}

func (d *disk) isFailing() bool {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.full.failing
}

func writeFile(name string, data []byte, durable bool) error {
	if !durable {
		return os.WriteFile(name, data, privateFile)
	}
	err := atomicfile.Write(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
	if err != nil {
		return err
	}
	return os.Chmod(name, privateFile)
}

// files are the content of a folder, by paths with slashes.
type files map[string][]byte

func (f files) size() int64 {
	size, folders := int64(0), map[string]bool{".": true}
	for name, data := range f {
		size += blocks(int64(len(data)))
		for name = filepath.Dir(name); !folders[name]; name = filepath.Dir(name) {
			folders[name] = true
		}
	}
	return size + int64(len(folders))*block
}

// writeFolder makes a folder whole or not at all. A durable one also outlives a loss of power.
func (d *disk) writeFolder(folder string, content files, durable bool) (err error) {
	draft := filepath.Join(filepath.Dir(folder), draftPrefix+filepath.Base(folder))
	defer func() {
		if d.note(err) != nil {
			_ = os.RemoveAll(draft) // The first error is the one to tell.
		}
	}()
	for name, data := range content {
		name = filepath.Join(draft, name)
		if err := os.MkdirAll(filepath.Dir(name), privateFolder); err != nil {
			return err
		}
		if err := d.writeFile(name, data, durable); err != nil {
			return err
		}
	}
	return os.Rename(draft, folder)
}

// folders lists the folders in one, and removes the drafts of a watcher that was killed.
func (d *disk) folders(parent string) (names []string) {
	entries, _ := os.ReadDir(parent) // It is made with its first entry.
	for _, entry := range entries {
		if isDraft, _ := filepath.Match(draftPrefix+"*", entry.Name()); isDraft {
			d.remove(filepath.Join(parent, entry.Name()))
		} else if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (d *disk) remove(path string) {
	if err := os.RemoveAll(path); err != nil {
		d.log.Warn("cannot delete", "error", err)
	}
}

// targetKey matches [capture.Target.Key], so that nothing is deleted that a user has put there.
var targetKey = regexp.MustCompile(`-[0-9a-f]{8}$`)

// sweepHistories deletes the histories of the targets that left while no watcher ran.
func (d *disk) sweepHistories(followers []*follower) {
	entries, _ := os.ReadDir(d.path(historyFolder))
	for _, entry := range entries {
		watched := slices.ContainsFunc(followers, func(f *follower) bool { return f.key == entry.Name() })
		if !watched && targetKey.MatchString(entry.Name()) {
			d.remove(d.path(historyFolder, entry.Name()))
		}
	}
}

// sizeOf counts as [files.size] does.
func sizeOf(folder string) (size int64) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error { // What cannot be listed counts as empty.
		if err == nil && entry.IsDir() {
			size += block
		} else if err == nil {
			if info, err := entry.Info(); err == nil {
				size += blocks(info.Size())
			}
		}
		return nil
	})
	return size
}

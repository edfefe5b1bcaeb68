package upload

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/parse"
)

// A Bundle is what an upload sends. It gives the same bytes each time, so it can be sent again.
type Bundle struct {
	parts []part

	// LeftOut is the files that cannot or must not be sent.
	LeftOut []Omission

	// NoDump counts the files of folders that are not sent because they hold no dump.
	NoDump int
}

// An Omission is a file that is not sent, and why.
type Omission struct {
	Path, Cause string
	Named       bool // the user named this very path
}

// A part is a file or a folder that the user named.
type part struct {
	name    string
	content content // of a file
	members []member
}

type member struct {
	name string // within its folder
	file
}

// Gather lists files and folders as "taskdump analyze" does. The path "-" stands for stdin, which
// like any other pipe is read to its end here.
func Gather(ctx context.Context, paths []string, stdin io.Reader) (*Bundle, error) {
	b, seen := &Bundle{}, map[string]bool{}
	for _, given := range paths {
		name := filepath.ToSlash(filepath.Clean(given))
		if seen[name] {
			continue
		}
		seen[name] = true
		p := part{name: name}
		info, err := os.Stat(given)
		switch {
		case given == "-":
			p.name = "stdin"
			p.content, err = hold(stdin)
		case err != nil:
		case info.IsDir():
			p.name = folderName(name)
			p.members, err = b.listFolder(ctx, given, seen)
		case info.Mode().IsRegular() && info.Size() > 0:
			p.content, err = pin(given)
		default:
			p.content, err = holdFile(given)
		}
		if err != nil {
			b.leaveOut(given, err, true)
		} else if p.content != nil || len(p.members) > 0 {
			b.parts = append(b.parts, p)
		}
	}
	b.placeNamed()
	return b, ctx.Err()
}

// Empty reports whether there is nothing to send.
func (b *Bundle) Empty() bool { return len(b.parts) == 0 }

// Names reports whether a path in the report is that of a file that the user named.
func (b *Bundle) Names(path string) bool {
	return slices.ContainsFunc(b.parts, func(p part) bool { return p.name == path })
}

func (b *Bundle) leaveOut(name string, err error, named bool) {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	b.LeftOut = append(b.LeftOut, Omission{name, err.Error(), named})
}

// folderName gives "." its real name, since the server puts each file's path behind the folder's.
func folderName(name string) string {
	if here, err := os.Getwd(); err == nil && name == "." {
		return filepath.Base(here)
	}
	return name
}

// listFolder has package parse list the files, so that their choice and order are those of an analysis.
func (b *Bundle) listFolder(ctx context.Context, dir string, seen map[string]bool) ([]member, error) {
	root, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	listed, err := parse.FS(ctx, unopened{os.DirFS(root)}, ".")
	if err != nil {
		return nil, err
	}
	var members []member
	for _, input := range listed.Inputs {
		shown := path.Join(filepath.ToSlash(dir), input.Path)
		switch cause := input.Problems[0].Message; {
		case input.Path == ".":
			return nil, errors.New(cause)
		case seen[shown]:
		case input.Status != graph.Failed || !strings.HasSuffix(cause, errUnopened.Error()):
			b.leaveOut(shown, errors.New(cause), false)
		default:
			if f, err := pinWithin(ctx, root, input.Path); errors.Is(err, errNoDump) {
				b.NoDump++
			} else if err != nil {
				b.leaveOut(shown, err, false)
			} else {
				members, seen[shown] = append(members, member{input.Path, f}), true
			}
		}
	}
	return members, nil
}

// unopened is a folder whose files can be listed but not read.
type unopened struct{ folder fs.FS }

var errUnopened = errors.New("it is only listed")

func (unopened) Open(string) (fs.File, error)                 { return nil, errUnopened }
func (u unopened) Stat(name string) (fs.FileInfo, error)      { return fs.Stat(u.folder, name) }
func (u unopened) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(u.folder, name) }

func resolve(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

var errNoDump = errors.New("it holds no dump")

// pinWithin refuses a link that leads out of the folder, and a file that holds no dump, such as a key or
// a heap dump: to name a folder is not to ask for those.
func pinWithin(ctx context.Context, root, name string) (file, error) {
	target, err := resolve(filepath.Join(root, name))
	if err != nil {
		return file{}, err
	}
	if inside, err := filepath.Rel(root, target); err != nil || !filepath.IsLocal(inside) {
		return file{}, errors.New("it is a link out of the folder, which is sent only if it is named")
	}
	f, err := pin(target)
	if err != nil || f.size == 0 { // An empty file tells of a capture that failed.
		return f, err
	}
	read, err := parse.Paths(ctx, []string{target}, nil)
	if err != nil {
		return file{}, err
	}
	if !slices.ContainsFunc(read.Inputs, func(input graph.Input) bool { return input.Status != graph.Skipped }) {
		return file{}, errNoDump
	}
	return f, nil
}

// placeNamed moves the files that were named together into one folder, since the server goes by
// folders. An analysis takes /tmp/threads.json and /data/recording.jfr for one process, but files
// of one kind in two folders for two; so if there are such, all stay where they are.
func (b *Bundle) placeNamed() {
	var named []*part
	folders := map[string]string{} // by extension
	for i := range b.parts {
		if p := &b.parts[i]; p.content != nil {
			kind := path.Ext(strings.TrimSuffix(p.name, ".gz"))
			if folder, seen := folders[kind]; seen && folder != path.Dir(p.name) {
				return
			}
			named, folders[kind] = append(named, p), path.Dir(p.name)
		}
	}
	if len(named) == 0 {
		return
	}
	shared := named[0].name[:strings.LastIndex(named[0].name, "/")+1]
	for slices.ContainsFunc(named, func(p *part) bool { return !strings.HasPrefix(p.name, shared) }) {
		shared = shared[:strings.LastIndex(shared[:len(shared)-1], "/")+1]
	}
	for _, p := range named {
		p.name = shared + path.Base(p.name)
	}
}

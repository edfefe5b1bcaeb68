package mcp

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"time"

	"taskdump/report/dig"
)

const listFilesDescription = `List the files and sub-folders of one folder, with sizes and times. The other tools take these paths, and read a folder with all that is under it.
The reply is JSON, a page at a time. The folders that are served: `

type listFilesArguments struct {
	Folder string `json:"folder,omitempty" jsonschema:"the folder to list; by default the one that is served, or the names of several"`
	paging
}

type listFilesReply struct {
	Notice string   `json:"notice"`
	Page   position `json:"page"`
	Files  []file   `json:"files"`
}

type file struct {
	Path       string    `json:"path"`
	Folder     bool      `json:"folder,omitzero"`
	Bytes      int64     `json:"bytes,omitzero"`
	Modified   time.Time `json:"modified,omitzero"`
	Unreadable string    `json:"unreadable,omitempty"`
}

func (s *service) listFiles(ctx context.Context, in listFilesArguments) (string, error) {
	places, err := s.Folders.list(in.Folder)
	if err != nil {
		return "", err
	}
	return fit(ctx, in.paging, 100, func(page dig.Page) (listFilesReply, error) {
		reply := listFilesReply{Notice: dataNotice, Page: positionOf(page, len(places), "files and folders"), Files: []file{}}
		for _, p := range onPage(places, page) {
			listed := describe(p)
			if s.Options.Redact {
				listed.Path = s.Folders.standIns.Path(listed.Path)
			}
			reply.Files = append(reply.Files, listed)
		}
		return reply, nil
	})
}

func (f *Folders) list(given string) ([]place, error) {
	var places []place
	if given == "" && len(f.all) > 1 {
		for _, folder := range f.all {
			places = append(places, place{folder, "."})
		}
		return places, nil
	} else if given == "" {
		given = f.all[0].name
	}
	dir, info, err := f.find(given)
	if err != nil || !info.IsDir() {
		return []place{dir}, err
	}
	entries, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, fmt.Errorf("%q: %w", given, cause(err))
	}
	for _, entry := range entries {
		places = append(places, place{dir.folder, path.Join(dir.within, entry.Name())})
	}
	return places, nil
}

func describe(p place) file {
	info, err := p.usable(".")
	if err != nil {
		return file{Path: p.path(), Unreadable: cause(err).Error()}
	}
	f := file{Path: p.path(), Folder: info.IsDir(), Modified: info.ModTime().UTC().Truncate(time.Second)}
	if !f.Folder {
		f.Bytes = info.Size()
	}
	return f
}

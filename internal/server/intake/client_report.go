package intake

import (
	"context"
	"io"
	"net/http"
	"slices"

	"taskdump/internal/server/codec"
	"taskdump/internal/server/refusal"
	"taskdump/parse"
	"taskdump/report"
	"taskdump/report/stored"
)

// checkSettings refuses a report that was not made as this server would make it. That comes before
// the client is told to send the body, which may hold what the server is to redact.
func (in *Intake) checkSettings(u *upload) error {
	if u.isReport && u.settings != in.settings.Digest() {
		return refusal.New(http.StatusPreconditionFailed, "the report was not made with the settings that the server has now; run taskdump upload again")
	}
	return nil
}

// decode reads a report that the client has made. What it returns counts only if [upload.failure] is nil.
func (u *upload) decode(ctx context.Context, sent io.Reader) (r *report.Report, err error) {
	content, err := u.open(sent)
	if err != nil {
		return nil, err
	}
	// A few bytes can decode to much memory, and only the context knows of the limit on that.
	watched := readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		return content.Read(p)
	})
	u.offer(parse.File{}, watched, func(_ parse.File, body io.Reader) bool {
		r, err = codec.DecodeUpload(body)
		return err == nil
	})
	if err != nil { // The decoder's message can quote the upload.
		return nil, refusal.New(http.StatusBadRequest, "the body is not the report that its Content-Type says; send a dump without that type")
	}
	return r, nil
}

// checkReport checks that a client's report is one that an analysis here could have given.
func (in *Intake) checkReport(r *report.Report) error {
	ofMergeOrBaseline := func(f report.Finding) bool {
		return f.Excused() || f.Change != "" || f.InstanceCount > 0 || len(f.Services)+len(f.Example) > 0
	}
	switch err := stored.Validate(r); {
	case err != nil:
		return refusal.New(http.StatusBadRequest, "the report is invalid: %v; use the server's release of taskdump, or send the dumps themselves", err)
	case r.Fleet != nil || r.History != nil || r.HasBaseline || len(r.Gone)+len(r.Unconfirmed)+len(r.UnusedMutes) > 0 || slices.ContainsFunc(r.Findings, ofMergeOrBaseline):
		return refusal.New(http.StatusBadRequest, "the report is merged, or has a baseline or mutes; upload the dumps that it was made from")
	case in.settings.Redact && !r.Redacted:
		return refusal.New(http.StatusBadRequest, "the report is not redacted, and this server keeps only those that are; upload it with --redact")
	}
	return nil
}

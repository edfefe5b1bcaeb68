package codec

import (
	"bufio"
	"io"

	"taskdump/report"
)

// MediaType is that of an upload that is a report: a section with the report, and then its details.
// It is never stored as it came, and a server takes it only with its own [report.Schema].
const MediaType = "application/vnd.taskdump.report"

// EncodeUpload encodes a report that was made with [report.Options.Detail].
func EncodeUpload(r *report.Report) ([]byte, error) {
	data, err := appendSection(nil, r.WithoutDetail())
	if err != nil {
		return nil, err
	}
	return AppendDetails(data, r)
}

// DecodeUpload reads to the end. What it returns has yet to pass stored.Validate.
func DecodeUpload(body io.Reader) (*report.Report, error) {
	var r report.Report
	from := bufio.NewReader(body)
	if err := readSection(from, &r); err != nil {
		return nil, err
	}
	return &r, ReadDetails(from, &r)
}

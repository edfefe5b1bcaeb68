package render

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"taskdump/report"
	"taskdump/report/history"
)

// CSV writes one row for each finding, in rank order, and then one for each of a baseline's that was not found.
// No text from a dump or a path can become a formula or a number in a spreadsheet.
func CSV(w io.Writer, r *report.Report) error {
	rows := [][]string{{
		"id", "severity", "kind", "title", "services", "instances", "tasks", "first_seen", "last_seen",
		"outlier", "lapsed", "baseline", "function", "file", "line", "worst_instance", "example", "fix",
		"change", "first_release", "muted",
	}}
	text := newCellGuard()
	for i := range r.Findings {
		f := &r.Findings[i]
		var services []string
		for _, service := range f.Services {
			services = append(services, service.Name)
		}
		var worst, example, standing string
		if len(f.Instances) > 0 {
			worst = f.Instances[0].Process
		}
		if len(f.Example) > 0 {
			example = f.Example[len(f.Example)-1]
		}
		if r.HasBaseline {
			standing = map[bool]string{true: "known", false: "new"}[f.Known]
		}
		rows = append(rows, []string{
			text(f.ID), f.Severity.String(), text(string(f.Kind)), text(f.Title), text(strings.Join(services, ", ")),
			strconv.Itoa(cmp.Or(f.InstanceCount, len(f.Instances))), strconv.Itoa(f.Tasks), timeCell(f.FirstSeen), timeCell(f.LastSeen),
			strconv.FormatBool(f.Outlier), strconv.FormatBool(f.Fixed), standing,
			text(f.Site.Function), text(f.Site.File), strconv.Itoa(f.Site.Line), text(worst), text(example), text(f.Fix),
			string(f.Change), text(firstRelease(r.History.Of(f.ID))), text(f.Muted),
		})
	}
	missing := func(standing string, findings []report.Gone) {
		for _, f := range findings {
			rows = append(rows, []string{
				text(f.ID), "", text(string(f.Kind)), text(f.Title), "", "0", "0", "", "", "", "", standing,
				text(f.Site.Function), text(f.Site.File), strconv.Itoa(f.Site.Line), "", "", "", "", "", "",
			})
		}
	}
	missing("unconfirmed", r.Unconfirmed)
	missing("gone", r.Gone)
	return csv.NewWriter(w).WriteAll(rows)
}

// firstRelease returns that of the service in which a fault was seen first.
func firstRelease(faults []history.Fault) string {
	if len(faults) == 0 {
		return ""
	}
	return slices.MinFunc(faults, func(a, b history.Fault) int { return a.FirstSeen.Compare(b.FirstSeen) }).FirstRelease
}

// newCellGuard returns a function that puts an apostrophe before whatever a spreadsheet would work
// out: a formula, or an id such as 0123e456. Where semicolons part the cells, one begins after each.
func newCellGuard() func(string) string {
	formula := regexp.MustCompile(`(^|;)([\s\p{Z}"]*[-=+@＝＋－＠])`)
	number := regexp.MustCompile(`^[\d\s.,:/%-]+(?:[eE][-+]?\d+)?$`)
	return func(text string) string {
		if text = formula.ReplaceAllString(Plain(text), "$1'$2"); number.MatchString(text) {
			return "'" + text
		}
		return text
	}
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339)
}

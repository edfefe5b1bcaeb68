package diagnosis

import (
	"cmp"

	"taskdump/report/catalog"
	"taskdump/report/redact"
)

// Options has the fields of report.Options, which documents them and converts to it.
type Options struct {
	Catalog  *catalog.Catalog
	App      []string
	Detail   bool
	EveryPin bool
	Redact   bool
	StandIns *redact.StandIns
}

// Origin numbers what it replaces, and so must be used in a repeatable order.
func Origin(options Options) redact.Origin {
	return redact.Origin{Redacts: options.Redact, Replace: cmp.Or(options.StandIns, new(redact.StandIns)).For}
}

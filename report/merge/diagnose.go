package merge

import (
	"context"
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"taskdump/graph"
	"taskdump/report"
	"taskdump/report/history"
	"taskdump/report/internal/ambiguity"
	"taskdump/report/internal/diagnosis"
	"taskdump/report/internal/findingid"
	"taskdump/report/internal/observe"
	"taskdump/report/redact"
)

// A Diagnosis is all that [Merge] needs of one process, without its graph. It can be stored as JSON.
type Diagnosis struct{ inner *diagnosis.Diagnosis }

// Process returns the summary of the process, whose name is the instance's. The caller may shorten it.
func (d *Diagnosis) Process() *report.Process { return &d.inner.Process }

// Seen returns the times of the first and last dump. The caller may set them if the dumps give none.
func (d *Diagnosis) Seen() *report.Seen { return &d.inner.Seen }

// MarshalJSON implements [json.Marshaler].
func (d *Diagnosis) MarshalJSON() ([]byte, error) { return json.Marshal(d.inner) }

// UnmarshalJSON implements [json.Unmarshaler]. Call [Diagnosis.Upgrade] next.
func (d *Diagnosis) UnmarshalJSON(text []byte) error {
	// Most of a merge is spent here. This reads as encoding/json does, but in one pass.
	return jsonv2.Unmarshal(text, &d.inner, jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))
}

// Upgrade gives the findings of a diagnosis that an earlier release stored the ids that their faults have now.
func (d *Diagnosis) Upgrade(redacted bool) {
	if d.inner.IDVersion >= report.IDVersion {
		return
	}
	lists := [][]report.Finding{d.inner.Findings}
	for _, r := range d.inner.Revisions {
		lists = append(lists, r.Add)
	}
	findingid.Upgrade(lists, []*report.Detail{d.inner.Process.Detail}, redacted)
	d.inner.IDVersion = report.IDVersion
}

// An Instance is a process to diagnose. The caller may rename it first.
type Instance struct {
	*graph.Process
	caveat ambiguity.Caveat
}

// Instances returns the processes to diagnose. Where it is not certain which dumps are of one process,
// they are grouped so that no guess decides a verdict.
func Instances(ctx context.Context, processes []*graph.Process, options report.Options) []Instance {
	processes, caveats := ambiguity.Resolve(ctx, processes, diagnosis.Options(options))
	instances := make([]Instance, len(processes))
	for i, p := range processes {
		instances[i] = Instance{p, caveats[i]}
	}
	return instances
}

// Diagnose diagnoses an instance of a service, whose name may be empty. It does not change the process.
func (i Instance) Diagnose(service string, options report.Options) *Diagnosis {
	d := diagnosis.Run(origin(options).Process(i.Process), diagnosis.Options(options), true)
	if d.IDVersion, d.Service = report.IDVersion, service; options.Redact {
		d.Service, d.TaskCounts.Program = redact.PartOfPath(service, i.Process, redact.Placeholder), redact.StoredPath(d.TaskCounts.Program)
	}
	i.caveat.Apply(d)
	return &Diagnosis{d}
}

// Inputs says how much of each of an incident's files could be read, for a [Part].
func Inputs(incident *graph.Incident, options report.Options) []report.Input {
	return diagnosis.Inputs(origin(options).Inputs(incident.Inputs))
}

// origin leaves the numbering of stand-ins to [Merge].
func origin(options report.Options) redact.Origin {
	return redact.Origin{Redacts: options.Redact, Replace: redact.Placeholder}
}

// Observations returns each process of a report from [report.Analyze], with its findings, as package
// history takes them.
func Observations(r *report.Report) []history.Observation { return observe.Report(r) }

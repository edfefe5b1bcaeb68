package render_test

import (
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"taskdump/report"
	"taskdump/report/baseline"
	"taskdump/report/render"
	"taskdump/report/stored"
)

func jsonOf(t *testing.T, r *report.Report) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return render.JSON(w, r) })
}

// strictSchema is the published schema, made to refuse the fields that it does not describe.
func strictSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	published, err := os.ReadFile("../../docs/report.schema.json")
	check(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.ReplaceAll(string(published), `"properties":`, `"additionalProperties": false, "properties":`)))
	check(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	check(t, compiler.AddResource("report.schema.json", document))
	schema, err := compiler.Compile("report.schema.json")
	check(t, err)
	return schema
}

func TestJSONFollowsTheSchema(t *testing.T) {
	schema, earlier := strictSchema(t), analyzeCase(t, "go-leak-series")
	eachCase(t, func(t *testing.T, shared *report.Report) {
		r := *shared
		r.Findings = slices.Clone(r.Findings)
		baseline.Apply(&r, earlier)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(jsonOf(t, &r)))
		check(t, err)
		check(t, schema.Validate(document))
		if shared.Processes[0].Detail == nil {
			t.Error("writing the report took its detail away")
		}
	})
}

// This covers the fields that no fixture happens to fill.
func TestSchemaHasTheFieldsOfTheTypes(t *testing.T) {
	var compare func(reflect.Type, *jsonschema.Schema)
	compare = func(goType reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != nil:
			compare(goType, schema.Ref)
		case schema.OneOf != nil:
			compare(goType, schema.OneOf[0])
		case goType.Kind() == reflect.Pointer:
			compare(goType.Elem(), schema)
		case goType.Kind() == reflect.Slice:
			compare(goType.Elem(), schema.Items2020)
		case goType.Kind() == reflect.Struct && goType.PkgPath() != "time":
			unmet := maps.Clone(schema.Properties)
			for _, field := range reflect.VisibleFields(goType) {
				name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
				switch {
				case field.Anonymous || !field.IsExported() || name == "-" || field.Type == reflect.TypeFor[*report.Detail]():
				case unmet[name] == nil:
					t.Errorf("docs/report.schema.json does not describe %v.%s", goType, field.Name)
				case slices.Contains(schema.Required, name) != (options == ""):
					t.Errorf("docs/report.schema.json is wrong on whether %v.%s is always there", goType, field.Name)
				default:
					compare(field.Type, unmet[name])
				}
				delete(unmet, name)
			}
			for name := range unmet {
				t.Errorf("%v has no field %q", goType, name)
			}
		}
	}
	compare(reflect.TypeFor[report.Report](), strictSchema(t))
}

func TestJSONEscapesWhatATerminalWouldActOn(t *testing.T) {
	const words = "é\x1b\x7f\u009b\u202e\U000e0041<b>"
	r := reportSaying(words)
	r.Schema = report.Schema
	for i := range r.Findings[0].Instances {
		r.Findings[0].Instances[i].Severity = report.Warning
	}
	text := jsonOf(t, r)
	if !strings.Contains(text, `"é\u001b\u007f\u009b\u202e\udb40\udc41<b>"`) {
		t.Error(text)
	}
	back, err := stored.Decode(strings.NewReader(text))
	if check(t, err); back.Findings[0].Title != words {
		t.Errorf("it reads back as %q", back.Findings[0].Title)
	}
}

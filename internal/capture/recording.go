package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"taskdump/parse"
)

// recorded lists the only events that are switched on. None has a field for the environment, a
// property, an argument or an exception's message.
var recorded = []struct{ name, settings string }{
	{"jdk.VirtualThreadPinned", "threshold=20 ms,stackTrace=true"},
	{"jdk.JavaMonitorEnter", "threshold=20 ms,stackTrace=true"},
	{"jdk.JavaMonitorWait", "threshold=20 ms,stackTrace=true"},
	{"jdk.ThreadPark", "threshold=20 ms,stackTrace=true"},
	{"jdk.ThreadSleep", "threshold=20 ms,stackTrace=true"},
	{"jdk.SocketRead", "threshold=20 ms,stackTrace=true"},
	{"jdk.SocketWrite", "threshold=20 ms,stackTrace=true"},
	{"jdk.ThreadStart", "stackTrace=true"},
	{"jdk.ThreadEnd", ""},
	{"jdk.ActiveSetting", ""},
	{"jdk.CPUInformation", "period=beginChunk"},
	{"jdk.ContainerConfiguration", "period=beginChunk"},
}

const (
	settingsFile  = "settings.jfc"
	recordingFile = "recording.jfr"

	// recordingGrace is how long past the planned end a recording runs if nobody stops it.
	recordingGrace = time.Minute
)

func recordingSettings() []byte {
	xml := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<configuration version="2.0" label="taskdump">` + "\n")
	for _, event := range recorded {
		xml = fmt.Appendf(xml, "<event name=%q>", event.name)
		for setting := range strings.SplitSeq("enabled=true,"+event.settings, ",") {
			if name, value, ok := strings.Cut(setting, "="); ok {
				xml = fmt.Appendf(xml, "<setting name=%q>%s</setting>", name, value)
			}
		}
		xml = append(xml, "</event>\n"...)
	}
	return append(xml, "</configuration>\n"...)
}

func recordedNames() []string {
	var names []string
	for _, event := range recorded {
		names = append(names, event.name)
	}
	return names
}

func (j *jvm) watch(ctx context.Context) error {
	if err := j.startRecording(ctx); err != nil && j.ended == nil {
		j.say("no flight recording: %v", err)
	}
	return j.ended
}

// recordingLimit allows for slow snapshots, since a recording that ends by itself is lost.
func (j *jvm) recordingLimit() time.Duration {
	return j.window() + time.Duration(j.Count)*j.Timeout + recordingGrace
}

func (j *jvm) startRecording(ctx context.Context) error {
	if !j.knows(jfrStart) {
		return errors.New("this JVM has no flight recorder")
	}
	if !j.Full {
		if err := j.checkHeadroom(ctx); err != nil {
			return err
		}
	}
	folder, err := j.newScratch()
	if err != nil {
		return err
	}
	defer j.discard(folder)
	if err := folder.write(settingsFile, bytes.NewReader(recordingSettings())); err != nil {
		return err
	}
	// A recording that ends by itself is written to its file, and without one to the JVM's working folder.
	unwanted := "filename=" + os.DevNull
	if runtime.GOOS == "windows" { // Where the JVM takes no device for a file.
		unwanted = folder.argument("filename=", recordingFile)
	}
	name := filepath.Base(folder.path)
	j.say("starting flight recording %s, of waits only; this pauses the JVM briefly", name)
	output, err := j.jcmd(ctx, jfrStart, "name="+name, "maxsize=128M",
		fmt.Sprintf("duration=%.0fs", math.Ceil(j.recordingLimit().Seconds())), folder.argument("settings=", settingsFile), unwanted)
	if err == nil && !bytes.Contains(output, []byte("Started recording")) {
		return complaint("the JVM", output)
	}
	j.recording = name // A command that timed out may yet be carried out.
	return err
}

func (j *jvm) endRecording(ctx context.Context, last *moment) {
	folder, err := j.newScratch()
	if err == nil {
		defer j.discard(folder)
		_, err = j.jcmd(ctx, "JFR.stop", "name="+j.recording, folder.argument("filename=", recordingFile))
	}
	switch {
	case j.ended != nil:
	case err != nil:
		j.say("could not stop flight recording %s, which ends by itself %s after its start: %v", j.recording, j.recordingLimit(), err)
	default:
		if err := j.keepRecording(ctx, folder, last); err != nil {
			j.say("no flight recording: %v", err)
		}
	}
}

func (j *jvm) keepRecording(ctx context.Context, from *scratch, last *moment) error {
	save := func(recording io.Reader) error { return last.save(recordingFile, recording) }
	if !j.temporary {
		// The recordings of one JVM share their data. One that runs beside ours adds its events, and
		// the stock settings record the environment.
		err := from.read(recordingFile, func(recording io.Reader) error { return checkEvents(ctx, recording) })
		if errors.Is(err, errOtherEvents) {
			return j.scrub(ctx, from, save)
		} else if err != nil {
			return err
		}
	}
	return from.read(recordingFile, save)
}

var errOtherEvents = errors.New("another recording in this JVM added events that may hold secrets")

// scrub passes on the recording with only our events in it.
func (j *jvm) scrub(ctx context.Context, from *scratch, use func(io.Reader) error) (err error) {
	const scrubbedFile = "scrubbed.jfr"
	temp, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return err
	}
	work, err := newScratch(j.process, temp, os.TempDir()) // The JVM's own folder may be in a container.
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, work.close()) }()
	if err := from.read(recordingFile, func(r io.Reader) error { return work.write(recordingFile, r) }); err != nil {
		return err
	}
	for _, tools := range j.process.jdks() {
		err := within(ctx, j.Timeout, func(ctx context.Context) error {
			_, err := tools.run(ctx, "jfr", "scrub", "--include-events", strings.Join(recordedNames(), ","),
				filepath.Join(work.path, recordingFile), filepath.Join(work.path, scrubbedFile))
			return err
		})
		if err == nil {
			return work.read(scrubbedFile, use)
		}
		work.remove(scrubbedFile)
	}
	return fmt.Errorf("%w, and no jfr tool could remove them: set JAVA_HOME to JDK 19 or later", errOtherEvents)
}

// checkEvents fails with errOtherEvents unless the whole recording is seen to hold our events alone.
func checkEvents(ctx context.Context, recording io.Reader) error {
	incident, err := parse.Reader(ctx, recordingFile, recording)
	if err != nil || len(incident.Inputs) != 1 || len(incident.Inputs[0].Problems) > 0 {
		return errOtherEvents
	}
	allowed := recordedNames()
	for event, count := range incident.Inputs[0].Events {
		if count > 0 && !slices.Contains(allowed, event) {
			return errOtherEvents
		}
	}
	return nil
}

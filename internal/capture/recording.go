package capture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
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

func (j *jvm) watch(ctx context.Context) {
	if err := j.startRecording(ctx); err != nil {
		j.say("no flight recording: %v", err)
	}
}

func (j *jvm) recordingLimit() time.Duration { return j.window() + recordingGrace }

func (j *jvm) startRecording(ctx context.Context) error {
	if !j.knows(jfrStart) {
		return errors.New("this JVM has no flight recorder")
	}
	if err := j.scratch.write(settingsFile, recordingSettings()); err != nil {
		return err
	}
	name := filepath.Base(j.scratch.path)
	j.say("starting flight recording %s, of waits only; this pauses the JVM briefly", name)
	output, err := j.jcmd(ctx, jfrStart, "name="+name, "maxsize=128M",
		fmt.Sprintf("duration=%.0fs", math.Ceil(j.recordingLimit().Seconds())),
		j.scratch.argument("settings=", settingsFile), j.scratch.argument("filename=", recordingFile))
	if err == nil && !bytes.Contains(output, []byte("Started recording")) {
		return complaint("jcmd", output)
	}
	j.recording = name // A command that timed out may yet be carried out.
	return err
}

func (j *jvm) endRecording(ctx context.Context, last *moment) {
	// Without its file name, JDK 11 throws the recording away. If it has ended by itself, the file is there.
	_, err := j.jcmd(ctx, "JFR.stop", "name="+j.recording, j.scratch.argument("filename=", recordingFile))
	if err != nil && !errors.Is(err, errEnded) {
		j.say("could not stop flight recording %s, which ends by itself %s after its start: %v", j.recording, j.recordingLimit(), err)
		return
	}
	err = j.scratch.read(recordingFile, func(recording io.Reader) error {
		if j.temporary {
			return last.save(recordingFile, recording)
		}
		return j.saveScrubbed(ctx, last, recording)
	})
	if err != nil {
		j.say("no flight recording: %v", err)
	}
}

// saveScrubbed keeps a recording only when it holds nothing but our events. The recordings of one JVM
// share their data, so one that runs beside ours adds its events, and the stock ones hold the environment.
func (j *jvm) saveScrubbed(ctx context.Context, last *moment, recording io.Reader) error {
	if onlyRecorded(ctx, recording) {
		return j.scratch.read(recordingFile, func(r io.Reader) error { return last.save(recordingFile, r) })
	}
	// The tool may run as the JVM's user, so it works in the folder that this user can reach.
	const scrubbedFile = "scrubbed.jfr"
	err := within(ctx, j.Timeout, func(ctx context.Context) error {
		_, err := j.tools.run(ctx, "jfr", "scrub", "--include-events", strings.Join(recordedNames(), ","),
			j.scratch.localPath(recordingFile), j.scratch.localPath(scrubbedFile))
		return err
	})
	if err != nil {
		return fmt.Errorf("another recording in this JVM added events that may hold secrets, and taking them out needs the jfr tool of JDK 19 or later (%w)", err)
	}
	return j.scratch.read(scrubbedFile, func(r io.Reader) error { return last.save(recordingFile, r) })
}

func onlyRecorded(ctx context.Context, recording io.Reader) bool {
	incident, err := parse.Reader(ctx, recordingFile, recording)
	if err != nil || len(incident.Inputs) != 1 || len(incident.Inputs[0].Problems) > 0 {
		return false
	}
	allowed := recordedNames()
	for event, count := range incident.Inputs[0].Events {
		if count > 0 && !slices.Contains(allowed, event) {
			return false
		}
	}
	return true
}

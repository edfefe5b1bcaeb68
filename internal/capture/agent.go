package capture

import (
	"archive/zip"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"strings"
)

//go:generate $JDK25_HOME/bin/javac --add-exports java.base/jdk.internal.vm=ALL-UNNAMED agent/TaskdumpAgent.java
//go:embed agent/TaskdumpAgent.class
var agentClass []byte

const agentFile = "agent.jar"

// listByAgent loads the agent, which writes one dump each time.
func (j *jvm) listByAgent(ctx context.Context, m *moment) error {
	if j.agent == nil {
		if err := j.placeAgent(); err != nil {
			return fmt.Errorf("giving the JVM the agent: %w", err)
		}
	}
	j.say("loading an agent to list the virtual threads; the JVM logs a warning each time, and switches virtual threads more slowly from now on")
	err := j.saveThreadsFile(ctx, m, "return code: 0", "JVMTI.agent_load", j.agent.argument("", agentFile))
	// The jar is now on the program's class path, and a search for resources would fail without it.
	// The agent removes it when the JVM exits.
	j.agent.stays = j.agent.stays || !refusedAgent(err)
	return err
}

func refusedAgent(err error) bool {
	return err != nil && strings.Contains(err.Error(), "EnableDynamicAgentLoading")
}

func (j *jvm) placeAgent() (err error) {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	for name, content := range map[string][]byte{"META-INF/MANIFEST.MF": []byte("Agent-Class: TaskdumpAgent\n"), "TaskdumpAgent.class": agentClass} {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write(content)
		}
		if err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	if j.agent, err = j.newScratch(); err != nil {
		return err
	}
	return j.agent.write(agentFile, &jar)
}

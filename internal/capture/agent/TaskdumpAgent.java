import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.ThreadContainer;
import jdk.internal.vm.ThreadContainers;

/**
 * Lists every thread in the JSON of Thread.dump_to_file, less the monitors. It reads stacks with
 * Thread.getStackTrace, which unlike that command on JDK 25 allows for a thread that changes carriers.
 * It starts no thread and changes no class.
 */
public final class TaskdumpAgent {
    /** How often a thread is read if its state changes meanwhile. */
    private static final int ATTEMPTS = 3;

    private final Writer out;
    private final Field carrier = Class.forName("java.lang.VirtualThread").getDeclaredField("carrierThread");

    private TaskdumpAgent(Writer out) throws ReflectiveOperationException {
        this.out = out;
        carrier.setAccessible(true);
    }

    public static void agentmain(String file, Instrumentation instrumentation) throws Exception {
        // Each capture adds a jar to the class path, but this class stays that of the first.
        URL jar = null;
        for (URL copy : Collections.list(ClassLoader.getSystemResources("TaskdumpAgent.class"))) {
            jar = ((JarURLConnection) copy.openConnection()).getJarFileURL();
            File jarFile = new File(jar.toURI());
            jarFile.getParentFile().deleteOnExit();
            jarFile.deleteOnExit();
        }

        // This class shares its module with the program, so the JDK is opened only to a private copy.
        try (var loader = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
            Set<Module> copy = Set.of(loader.getUnnamedModule());
            instrumentation.redefineModule(Thread.class.getModule(), Set.of(), Map.of("jdk.internal.vm", copy),
                    Map.of("java.lang", copy), Set.of(), Map.of());
            loader.loadClass("TaskdumpAgent").getMethod("dump", String.class).invoke(null, file);
        }
    }

    public static void dump(String file) throws IOException, ReflectiveOperationException {
        try (Writer out = Files.newBufferedWriter(Path.of(file))) {
            var agent = new TaskdumpAgent(out);
            agent.write("{\"threadDump\": {\"processId\": ", ProcessHandle.current().pid());
            agent.write(", \"time\": ", Instant.now());
            agent.write(", \"runtimeVersion\": ", Runtime.version());
            out.write(", \"threadContainers\": [\n");
            agent.writeContainer(ThreadContainers.root());
            out.write("]}}\n");
        }
    }

    private void writeContainer(ThreadContainer container) throws IOException, IllegalAccessException {
        Thread owner = container.owner();
        write("{\"container\": ", container);
        write(", \"parent\": ", container.parent());
        write(", \"owner\": ", owner == null ? null : owner.threadId());
        out.write(", \"threads\": [");
        long listed = 0;
        for (Iterator<Thread> threads = container.threads().iterator(); threads.hasNext(); ) {
            if (writeThread(threads.next(), listed == 0 ? "\n" : ",\n")) {
                listed++;
            }
        }
        write("], \"threadCount\": ", ThreadContainers.trackAllThreads() ? listed : Math.max(listed, container.threadCount()));
        out.write("}");
        for (ThreadContainer child : container.children().toList()) {
            out.write(",\n");
            writeContainer(child);
        }
    }

    /** Returns false, and writes nothing, if the thread has ended. */
    private boolean writeThread(Thread thread, String separator) throws IOException, IllegalAccessException {
        Thread.State state;
        Thread mountedOn;
        Object blocker;
        StackTraceElement[] stack;
        int attempts = 0;
        do {
            state = thread.getState();
            mountedOn = carrierOf(thread);
            blocker = LockSupport.getBlocker(thread);
            // The attach listener runs the agent, which must not pass for the program's work.
            stack = thread == Thread.currentThread() ? new StackTraceElement[0] : thread.getStackTrace();
        } while ((state != thread.getState() || mountedOn != carrierOf(thread)) && ++attempts < ATTEMPTS);
        if (!thread.isAlive()) {
            return false;
        }

        out.write(separator);
        write("{\"tid\": ", thread.threadId());
        write(", \"name\": ", thread.getName());
        write(", \"state\": ", state);
        if (thread.isVirtual()) {
            out.write(", \"virtual\": true");
        }
        if (mountedOn != null) {
            write(", \"carrier\": ", mountedOn.threadId());
        }
        if (blocker != null) {
            write(", \"parkBlocker\": {\"object\": ", Objects.toIdentityString(blocker));
            out.write("}");
        }
        out.write(", \"stack\": [");
        for (int i = 0; i < stack.length; i++) {
            write(i == 0 ? "\n  " : ",\n  ", stack[i]);
        }
        out.write("]}");
        return true;
    }

    private Thread carrierOf(Thread thread) throws IllegalAccessException {
        return thread.isVirtual() ? (Thread) carrier.get(thread) : null;
    }

    /** Writes json as it is, and then value as a JSON string or null. */
    private void write(String json, Object value) throws IOException {
        var text = new StringBuilder(json);
        if (value == null) {
            text.append("null");
        } else {
            text.append('"');
            for (char c : value.toString().toCharArray()) {
                if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                    text.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
                } else {
                    text.append(c);
                }
            }
            text.append('"');
        }
        out.write(text.toString());
    }
}

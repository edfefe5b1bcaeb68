import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import jdk.jfr.Recording;

/**
 * Makes the recordings in this folder, with only the events that the tests need:
 *
 * <pre>javac -d classes Sample.java && java -cp classes Sample jdk21.jfr && gzip -9n jdk21.jfr</pre>
 */
public class Sample {
    interface Work { void run() throws Exception; }

    static class Rates {
        static { nap(200); }
        static void touch() {}
    }

    static class SlowLoader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) {
            nap(100);
            return Sample.class;
        }
    }

    static void nap(long millis) {
        try { Thread.sleep(millis); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }

    static synchronized void reserve(Socket socket) throws Exception { socket.getInputStream().read(); }

    static synchronized void audit() { nap(150); }

    static Thread start(Thread.Builder builder, Work work) {
        return builder.start(() -> {
            try { work.run(); } catch (Exception expected) { }
        });
    }

    static void leakExecutor() throws Exception { Executors.newSingleThreadExecutor().submit(() -> {}).get(); }

    public static void main(String[] args) throws Exception {
        System.setProperty("jdk.virtualThreadScheduler.parallelism", "2");
        var recording = new Recording();
        for (var name : "VirtualThreadPinned JavaMonitorEnter ThreadPark ThreadSleep SocketRead".split(" "))
            recording.enable("jdk." + name).withThreshold(Duration.ofMillis(80)).withStackTrace();
        for (var name : "VirtualThreadStart VirtualThreadEnd ThreadStart ThreadEnd ActiveSetting".split(" "))
            recording.enable("jdk." + name).withStackTrace();
        recording.enable("jdk.JVMInformation").with("period", "beginChunk");
        recording.enable("jdk.ThreadDump").with("period", "everyChunk");
        recording.start();

        var requests = Thread.ofVirtual().name("request-", 0);
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                var client = new Socket(server.getInetAddress(), server.getLocalPort());
                var peer = server.accept()) {
            for (int i = 0; i < 3; i++) {
                var reader = start(requests, () -> reserve(client));
                nap(200);
                peer.getOutputStream().write(1);
                reader.join();
            }
        }
        var initializer = start(requests, () -> Rates.touch());
        nap(30);
        start(requests, () -> Rates.touch()).join();
        initializer.join();
        start(requests, () -> Class.forName("Missing", false, new SlowLoader())).join();

        var owner = start(Thread.ofPlatform().name("auditor-1"), Sample::audit);
        nap(30);
        start(Thread.ofPlatform().name("auditor-2"), Sample::audit).join();
        owner.join();

        var watchers = Thread.ofVirtual().name("watcher-", 0);
        for (int i = 0; i < 5; i++)
            start(watchers, () -> { nap(100); new CountDownLatch(1).await(); });
        for (int i = 0; i < 4; i++)
            leakExecutor();
        nap(250);

        recording.stop();
        recording.dump(Path.of(args[0]));
        System.exit(0);
    }
}

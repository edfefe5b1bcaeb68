import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** Records a million pins on 256 stacks, with the start and end of each virtual thread. Needs JDK 21. */
public final class Pins {
    static volatile Object lock;

    static void left(int path, int steps) {
        step(path, steps);
    }

    static void right(int path, int steps) {
        step(path, steps);
    }

    static void step(int path, int steps) {
        if (steps == 0) {
            Object own = new Object();
            lock = own; // It escapes, so the compiler must keep the monitor.
            for (int pin = 0; pin < 5; pin++) {
                synchronized (own) {
                    LockSupport.parkNanos(20_000);
                }
            }
        } else if (path % 2 == 0) {
            left(path / 2, steps - 1);
        } else {
            right(path / 2, steps - 1);
        }
    }

    public static void main(String[] args) throws Exception {
        try (var recording = new Recording()) {
            for (String event : new String[] {"VirtualThreadPinned", "ThreadPark", "VirtualThreadStart", "VirtualThreadEnd"}) {
                recording.enable("jdk." + event).withThreshold(Duration.ZERO).withStackTrace();
            }
            recording.start();
            for (int batch = 0; batch < 200; batch++) {
                try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
                    for (int n = 0; n < 1000; n++) {
                        int path = n;
                        threads.execute(() -> step(path, 8));
                    }
                }
            }
            recording.dump(Path.of(args[0]));
        }
    }
}

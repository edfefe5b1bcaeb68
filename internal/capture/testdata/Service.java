import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Gets into trouble, prints a line, and runs until its input closes. Its argument is its fault: deadlock,
 * pinned (every carrier, for good), pins (short ones), or none. It compiles on JDK 8.
 */
public final class Service {
    static final CountDownLatch READY = new CountDownLatch(2);

    static void transfer(ReentrantLock from, ReentrantLock to) {
        from.lock();
        READY.countDown();
        while (READY.getCount() > 0) {
            Thread.yield();
        }
        to.lock();
    }

    /** A class initializer pins on every JDK. */
    static final class Rates {
        static {
            READY.countDown();
            while (READY != null) {
                LockSupport.park();
            }
        }

        static void convert() {}
    }

    static void reserve() {
        synchronized (new StringBuilder()) {
            LockSupport.parkNanos(100_000_000);
        }
    }

    static void startVirtual(Runnable task) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        start.invoke(null, task);
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "deadlock":
                ReentrantLock a = new ReentrantLock(), b = new ReentrantLock();
                new Thread(() -> transfer(a, b)).start();
                new Thread(() -> transfer(b, a)).start();
                while (!a.hasQueuedThreads() || !b.hasQueuedThreads()) {
                    Thread.sleep(10);
                }
                break;
            case "pinned":
                for (int i = 0; i < 200; i++) {
                    startVirtual(() -> Rates.convert());
                }
                while (READY.getCount() == 2) {
                    Thread.sleep(10);
                }
                break;
            case "pins":
                for (int i = 0; i < 50; i++) {
                    startVirtual(() -> {
                        while (true) {
                            reserve();
                            Thread.yield();
                        }
                    });
                }
                break;
            default:
        }
        System.out.println("ready");
        while (System.in.read() >= 0) {}
        Runtime.getRuntime().halt(0);
    }
}

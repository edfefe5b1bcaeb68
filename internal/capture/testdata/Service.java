import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Gets into trouble, prints a line, and runs until its input closes. Its argument is its fault: deadlock,
 * pinned (every carrier, for good), pins (short ones), busy (virtual threads that switch often), full (its heap),
 * sockets (two reads that get no answer), or none.
 * It compiles on JDK 8.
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

    static void work(int depth) {
        if (depth > 0) {
            work(depth - 1);
        } else {
            LockSupport.parkNanos(100_000);
        }
    }

    static final List<byte[]> CACHE = new ArrayList<>(100_000);

    static long freeHeap() {
        Runtime runtime = Runtime.getRuntime();
        return runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    static void startVirtual(Runnable task) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        start.invoke(null, task);
    }

    static void read(String name, Socket socket) {
        new Thread(() -> {
            try {
                socket.getInputStream().read();
            } catch (java.io.IOException e) {
                throw new IllegalStateException(e);
            }
        }, name).start();
    }

    static ServerSocket listener;

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setName(System.getProperty("thread", "main"));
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
            case "busy":
                for (int i = 0; i < 5000; i++) {
                    startVirtual(() -> {
                        while (true) {
                            work(ThreadLocalRandom.current().nextInt(20));
                        }
                    });
                }
                break;
            case "full":
                for (int round = 0; round < 3; round++) {
                    while (freeHeap() > 5 << 19) {
                        CACHE.add(new byte[16_000]);
                    }
                    System.gc();
                }
                break;
            case "sockets":
                listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                read("caller", new Socket(listener.getInetAddress(), listener.getLocalPort()));
                Socket accepted = listener.accept();
                accepted.setSoTimeout(3_600_000);
                read("acceptor", accepted);
                Thread.sleep(1000);
                break;
            default:
        }
        System.out.println("ready");
        while (System.in.read() >= 0) {}
        Runtime.getRuntime().halt(0);
    }
}

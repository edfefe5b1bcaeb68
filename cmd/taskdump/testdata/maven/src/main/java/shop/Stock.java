package shop;

import java.util.concurrent.locks.ReentrantLock;

/** Two ways to guard one slow call. On JDK 21 the first pins its carrier. */
public class Stock {
    private final ReentrantLock lock = new ReentrantLock();

    public synchronized int reserveUnderMonitor() throws InterruptedException {
        Thread.sleep(5);
        return 1;
    }

    public int reserveUnderLock() throws InterruptedException {
        lock.lock();
        try {
            Thread.sleep(5);
            return 1;
        } finally {
            lock.unlock();
        }
    }
}

package shop;

import static org.junit.Assert.assertEquals;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.Test;

public class StockTest {
    private final Stock stock = new Stock();

    private static int onVirtualThread(Callable<Integer> call) throws Exception {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            return executor.submit(call).get();
        }
    }

    @Test
    public void underMonitor() throws Exception {
        assertEquals(1, onVirtualThread(stock::reserveUnderMonitor));
    }

    @Test
    public void underLock() throws Exception {
        assertEquals(1, onVirtualThread(stock::reserveUnderLock));
    }
}

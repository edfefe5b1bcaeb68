import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The same as shop/main.go. Its workers are virtual threads if their number is negative. */
public final class Shop {
    static final class Store {
        int stock;

        synchronized void take() {
            stock--;
        }

        synchronized void refresh(Socket supplier) throws IOException {
            stock = supplier.getInputStream().read();
        }
    }

    static final LinkedBlockingQueue<Runnable> JOBS = new LinkedBlockingQueue<>();

    static void work() {
        try {
            while (true) {
                JOBS.take().run();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    static void renewLease(CountDownLatch released) {
        try {
            while (!released.await(1, TimeUnit.HOURS)) {
                Thread.yield();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) throws IOException {
        int workers = Integer.parseInt(arguments[1]);
        Thread.Builder builder = workers < 0 ? Thread.ofVirtual().name("worker-", 0) : Thread.ofPlatform().name("worker-", 0);
        for (int i = 0; i < Math.abs(workers); i++) {
            builder.start(Shop::work);
        }
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocket silent = new ServerSocket(0, 1, loopback);
        Store store = new Store();
        HttpServer server = HttpServer.create(new InetSocketAddress(loopback, Integer.parseInt(arguments[0].split(":")[1])), 100);
        server.setExecutor(Executors.newCachedThreadPool());
        server.createContext("/order", exchange -> {
            store.take();
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.createContext("/lease", exchange -> {
            builder.start(() -> renewLease(new CountDownLatch(1)));
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.createContext("/stall", exchange -> {
            Socket supplier = new Socket(loopback, silent.getLocalPort());
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
            store.refresh(supplier);
        });
        server.start();
    }
}

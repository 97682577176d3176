package dev.paddock.cli;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;
import org.slf4j.LoggerFactory;

/**
 * Keeps the heap from creeping. While collections take over 1% of the time, G1 adds a region after every few of them,
 * however little is live, and it gives regions back only after marking, which short-lived garbage never sets off. So
 * this asks for a concurrent marking whenever the heap has grown.
 */
final class HeapTrimmer implements AutoCloseable {
    private static final long LEAST_GROWTH = 8 << 20;
    private static final long SHORTEST_REST = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_REST = TimeUnit.SECONDS.toNanos(10);

    /** A rest is this many times the marking before it, so that a heap that must grow loses little to it. */
    private static final int REST_PER_MARKING = 20;

    private final LongSupplier committed;
    private final Runnable marking;
    private final Thread thread = new Thread(this::watch, "paddock-heap");
    private long settled;

    HeapTrimmer(LongSupplier committed, Runnable marking) {
        this.committed = committed;
        this.marking = marking;
        this.settled = committed.getAsLong();
    }

    /** It stays idle without the launcher's flags, since a collection on request would then stop every thread. */
    static HeapTrimmer start() {
        HeapTrimmer trimmer = new HeapTrimmer(Runtime.getRuntime()::totalMemory, HeapTrimmer::collect);
        if (isOn("UseG1GC") && isOn("ExplicitGCInvokesConcurrent")) {
            trimmer.thread.setDaemon(true);
            trimmer.thread.start();
        }
        return trimmer;
    }

    /** Marks if the heap is 3% larger than the least that it has been since the last marking. */
    void trimIfGrown() {
        long now = committed.getAsLong();
        settled = Math.min(settled, now);
        if (now - settled >= Math.max(LEAST_GROWTH, settled / 33)) {
            marking.run();
            settled = committed.getAsLong();
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch() {
        try {
            while (true) {
                long start = System.nanoTime();
                trimIfGrown();
                long rest = (System.nanoTime() - start) * REST_PER_MARKING;
                TimeUnit.NANOSECONDS.sleep(Math.max(SHORTEST_REST, Math.min(rest, LONGEST_REST)));
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** The C library, too, keeps what it is given back, which is mostly the JIT compiler's working memory. */
    private static void collect() {
        System.gc();
        try {
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            ManagementFactory.getPlatformMBeanServer().invoke(commands, "systemTrimNativeHeap", null, null);
        } catch (JMException | JMRuntimeException unsupported) {
            LoggerFactory.getLogger(HeapTrimmer.class).debug("Cannot trim the native heap: {}", unsupported.toString());
        }
    }

    private static boolean isOn(String flag) {
        try {
            HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            return options != null
                    && Boolean.parseBoolean(options.getVMOption(flag).getValue());
        } catch (IllegalArgumentException anotherJvm) {
            return false;
        }
    }
}

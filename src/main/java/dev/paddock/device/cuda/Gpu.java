package dev.paddock.device.cuda;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.device.Backend;
import dev.paddock.device.Deadline;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import jcuda.driver.CUfunction;
import org.jspecify.annotations.Nullable;

/** One GPU: its memory, its kernels, the lanes that runs borrow, and whether it still works. It starts on first use. */
public final class Gpu {
    /** One run computes while the other copies. */
    public static final int WORKERS = 2;

    /** More than the workers, since a run that is made to give way to another keeps its lane. */
    private static final int MOST_LANES = 16;

    private static final int DEADLINE_CHECK_MILLIS = 20;
    private static final int CONVOLUTIONS_KEPT = 8192;

    private final String name;
    private final String description;
    private final int architecture;
    private final Driver driver;
    private final Libraries libraries;
    private final KernelCompiler compiler;
    private final DeviceMemory memory;
    private final Map<KernelSource, CUfunction> kernels = new ConcurrentHashMap<>();
    private final Cache<Object, Long> workspaces = Caffeine.newBuilder()
            .maximumSize(CONVOLUTIONS_KEPT)
            .executor(Runnable::run)
            .build();
    private final Semaphore turns = new Semaphore(MOST_LANES, true);

    // Guarded by this. The lane that ran last goes first, since it has the graphs and memory of recent runs.
    private final Deque<Lane> idle = new ArrayDeque<>();
    private int busy;
    private volatile @Nullable String problem;

    Gpu(int ordinal, Libraries libraries, KernelCompiler compiler, double memoryShare) {
        this.name = "cuda:" + ordinal;
        this.driver = new Driver(ordinal);
        this.description = driver.name();
        this.architecture = driver.architecture();
        this.libraries = libraries;
        this.compiler = compiler;
        this.memory = new DeviceMemory(driver, (long) (driver.totalMemory() * memoryShare));
        this.problem = compiler.whyUnsupported(architecture).orElse(null);
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public long memoryBytes() {
        return memory.budget();
    }

    public long usedMemoryBytes() {
        return memory.used();
    }

    /** Why it is out of service, in whole sentences; null while it works. */
    public @Nullable String problem() {
        return problem;
    }

    /** {@code precision} is the setting's value. Operators with no GPU kernel go to {@code cpu}. */
    public GpuBackend backend(String precision, Backend cpu) {
        return new GpuBackend(this, Precision.valueOf(precision.toUpperCase(Locale.ROOT)), cpu);
    }

    int architecture() {
        return architecture;
    }

    DeviceMemory memory() {
        return memory;
    }

    /** The workspace that each call to cuDNN needs, or a negative number if cuDNN declined it. */
    Cache<Object, Long> workspaces() {
        return workspaces;
    }

    CUfunction kernel(KernelSource source) {
        CUfunction known = kernels.get(source);
        if (known != null) {
            return known;
        }
        byte[] cubin = compiler.cubin(source.text(), architecture);
        return kernels.computeIfAbsent(source, key -> driver.load(cubin));
    }

    /** Lends a lane to the calling thread, and turns whatever CUDA reports into a coded error or a lost device. The work is begun again if the driver or a library lacked memory that the lanes kept. */
    <T> T withLane(Deadline deadline, Function<Lane, T> work) {
        awaitTurn(deadline);
        Lane lane = null;
        boolean hadCompany = false;
        try {
            synchronized (this) {
                hadCompany = busy++ > 0;
                requireService();
                lane = idle.poll();
            }
            driver.enter();
            for (boolean again = false; ; again = true) {
                try {
                    lane = lane != null ? lane : new Lane(this, driver, libraries);
                    return work.apply(lane);
                } catch (CudaException failure) {
                    // A library that lacks memory does not always say so.
                    boolean freed = emptyCaches(lane);
                    if (again || !freed || !failure.wantsCachedMemory()) {
                        throw failure;
                    }
                }
            }
        } catch (CudaException failure) {
            settle(lane);
            throw failure.isOutOfMemory() ? exhausted(hadCompany, "memory", failure) : internal(failure);
        } catch (OutOfMemoryError full) {
            settle(lane);
            throw exhausted(hadCompany, "host memory", full);
        } catch (RuntimeException failure) {
            settle(lane);
            throw failure;
        } finally {
            giveBack(lane);
        }
    }

    /** After a failed run. Returns whether that freed any memory. */
    private boolean emptyCaches(@Nullable Lane own) {
        settle(own);
        long before = memory.used();
        trimIdleLanes();
        if (own != null) {
            own.pool.releaseAll();
            own.trim();
        }
        return memory.used() < before;
    }

    private void awaitTurn(Deadline deadline) {
        try {
            while (!turns.tryAcquire(DEADLINE_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
                deadline.check();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new PaddockException(ErrorCode.UNAVAILABLE, "The run was interrupted.", "Try again.", interrupted);
        }
    }

    private void requireService() {
        String known = problem;
        if (known != null) {
            throw new DeviceLostException(known);
        }
    }

    /** Waits for what a failed run had queued. An error that ruins a context comes back from every later call, so too here. */
    private void settle(@Nullable Lane lane) {
        requireService();
        try {
            if (lane != null) {
                lane.stream.synchronize();
            } else if (driver.wasEntered()) {
                driver.probe();
            }
        } catch (CudaException fatal) {
            lose(fatal);
            requireService();
        }
    }

    private synchronized void lose(CudaException fatal) {
        if (problem == null) {
            problem = "%s failed, and is out of service until a restart: %s".formatted(name, fatal.sentence());
            System.getLogger(Gpu.class.getName()).log(System.Logger.Level.ERROR, problem);
        }
    }

    private synchronized void giveBack(@Nullable Lane lane) {
        if (lane != null) {
            lane.pool.releaseAll();
            idle.push(lane);
        }
        busy--;
        turns.release();
        stopIfDone();
    }

    private synchronized PaddockException exhausted(boolean hadCompany, String what, Throwable cause) {
        String detail = "The run on %s ran out of %s. Paddock may use %s MB of the GPU's, and holds %s MB."
                .formatted(name, what, memory.budget() >> 20, memory.used() >> 20);
        return hadCompany || busy > 1
                ? new PaddockException(
                        ErrorCode.OVERLOADED, detail, "Try again when fewer requests are running.", cause)
                : new PaddockException(
                        ErrorCode.TOO_LARGE,
                        detail,
                        "Send a smaller batch or smaller inputs, or unload other models.",
                        cause);
    }

    private PaddockException internal(CudaException failure) {
        return new PaddockException(
                ErrorCode.INTERNAL,
                "A call on %s failed: %s".formatted(name, failure.sentence()),
                "Set 'device' to 'cpu', and report this.",
                failure);
    }

    /** Memory that the caller frees, for which the idle lanes, and the caller's, give up theirs if they must. */
    long allocate(long bytes, @Nullable Lane own) {
        long address = memory.allocate(bytes);
        if (address == 0) {
            trimIdleLanes();
            if (own != null) {
                own.trim();
            }
            address = memory.allocate(bytes);
        }
        if (address == 0) {
            throw CudaException.full(bytes);
        }
        return address;
    }

    synchronized void trimIdleLanes() {
        idle.forEach(Lane::trim);
    }

    /** Frees a closed model's weights, and what idle lanes keep for it. */
    synchronized void unload(List<Long> addresses) {
        if (driver.wasEntered() && enters()) {
            idle.forEach(lane -> lane.replays.dropClosed());
            addresses.forEach(memory::free);
        }
    }

    /** Runs that are under way end first. */
    synchronized void close() {
        if (problem == null) {
            problem = "The engine has been closed.";
        }
        stopIfDone();
    }

    private void stopIfDone() {
        if (problem != null && busy == 0 && driver.wasEntered()) {
            if (enters()) {
                idle.forEach(Lane::close);
            }
            idle.clear();
            memory.freeAll();
            driver.release();
        }
    }

    private boolean enters() {
        try {
            driver.enter();
            return true;
        } catch (CudaException fatal) {
            lose(fatal);
            return false;
        }
    }
}

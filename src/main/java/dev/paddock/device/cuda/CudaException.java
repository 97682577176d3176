package dev.paddock.device.cuda;

/** A call to the driver or one of NVIDIA's libraries failed. The message has no full stop. */
final class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean outOfMemory;
    private final boolean cachesWereEmptied;

    CudaException(String message) {
        this(message, false);
    }

    CudaException(String message, boolean outOfMemory) {
        this(message, outOfMemory, false);
    }

    private CudaException(String message, boolean outOfMemory, boolean cachesWereEmptied) {
        super(message);
        this.outOfMemory = outOfMemory;
        this.cachesWereEmptied = cachesWereEmptied;
    }

    /** Paddock's own allocation failed, though the lanes gave back what they kept. */
    static CudaException full(long bytes) {
        return new CudaException("There is no room for " + bytes + " more bytes", true, true);
    }

    /** The driver and the libraries allocate for themselves too, and cannot ask the lanes for room. */
    boolean wantsCachedMemory() {
        return outOfMemory && !cachesWereEmptied;
    }

    boolean isOutOfMemory() {
        return outOfMemory;
    }

    String sentence() {
        return getMessage() + ".";
    }
}

package dev.paddock.device.cuda;

/** A call to the driver or one of NVIDIA's libraries failed. The message has no full stop. */
final class CudaException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean outOfMemory;

    CudaException(String message) {
        this(message, false);
    }

    CudaException(String message, boolean outOfMemory) {
        super(message);
        this.outOfMemory = outOfMemory;
    }

    boolean isOutOfMemory() {
        return outOfMemory;
    }

    String sentence() {
        return getMessage() + ".";
    }
}

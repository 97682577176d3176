package dev.paddock.device.cuda;

/** A GPU failed under a run, or had failed before it. The run may be made again elsewhere. */
public final class DeviceLostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DeviceLostException(String problem) {
        super(problem);
    }
}

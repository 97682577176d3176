package dev.paddock.device.cpu;

/** What one step of a plan does. Values are tensors or tensor arrays. */
interface Action {
    /**
     * The inputs are only lent, and stay readable until the workspace is next swept. Each output has been {@linkplain
     * Workspace#retain retained} once for the caller.
     */
    Object[] run(Workspace workspace, Object[] inputs);
}

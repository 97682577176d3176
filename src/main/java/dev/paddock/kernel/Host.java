package dev.paddock.kernel;

import dev.paddock.tensor.Tensor;

/** What a kernel may ask of whoever runs it. */
public interface Host {
    /** Runs on the calling thread with fresh arrays and no deadline. */
    Host SERIAL = new Host() {
        @Override
        public Object take(Class<?> storage, int size) {
            return java.lang.reflect.Array.newInstance(storage, size);
        }

        @Override
        public boolean mayOverwrite(Tensor input) {
            return false;
        }

        @Override
        public void parallel(int count, long itemCost, Range body) {
            body.run(0, count);
        }

        @Override
        public void checkDeadline() {}
    };

    /** Work on the items {@code from} up to {@code to}. */
    interface Range {
        void run(int from, int to);
    }

    /** An array of at least {@code size} elements with any contents. Unless it holds an output, it is only lent. */
    Object take(Class<?> storage, int size);

    /** Whether nothing will read this input's array after the current kernel. */
    boolean mayOverwrite(Tensor input);

    /**
     * Covers {@code count} independent items, in pieces that may run at once and must not call {@link #take}.
     *
     * @param itemCost about how many scalar operations an item takes, so that small jobs stay on one thread
     */
    void parallel(int count, long itemCost, Range body);

    /** The most threads that {@link #parallel} uses. No result may depend on it. */
    default int threads() {
        return 1;
    }

    /** Throws if the run is out of time. {@link #parallel} does so between pieces. */
    void checkDeadline();
}

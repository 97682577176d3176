package dev.paddock.inference;

import dev.paddock.task.document.Document;

/** A part of a session's memory that is restated as the work goes on. For one thread. */
public final class Charge implements Document.Allowance {
    private final Session session;
    private long held;

    public Charge(Session session) {
        this.session = session;
    }

    @Override
    public void reserve(long bytes) {
        session.memory().grow(bytes - held);
        session.memory().shrink(held - bytes);
        held = bytes;
    }

    @Override
    public void checkDeadline() {
        session.checkDeadline();
    }
}

package dev.paddock.task;

import dev.paddock.task.config.TaskKind;
import java.util.List;

/** The steps before and after one model. Immutable, and shared by all requests. */
public interface Task {
    TaskKind kind();

    /** The names of its classes, by number; empty if it has none. */
    default List<String> labels() {
        return List.of();
    }

    /** The names of the {@link Options} that it heeds. A request that gives another is refused. */
    default List<String> options() {
        return List.of();
    }
}

package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Adds up the steps of one run by the operator that they came from. */
final class Profiler implements StepListener {
    private final Map<Origin, Account> accounts = new LinkedHashMap<>();

    private Profiler() {}

    /** Runs, and times the run only if the options ask for that. */
    static List<Tensor> run(Executable executable, List<Tensor> inputs, Deadline deadline, RunOptions options) {
        Consumer<Profile> receiver = options.profileReceiver();
        if (receiver == null) {
            return executable.run(inputs, deadline);
        }
        Profiler profiler = new Profiler();
        long start = System.nanoTime();
        List<Tensor> outputs = executable.run(inputs, deadline, profiler);
        receiver.accept(profiler.profile(Duration.ofNanos(System.nanoTime() - start)));
        return outputs;
    }

    @Override
    public void ran(List<Origin> origins, long nanos) {
        Account account = accounts.computeIfAbsent(origins.get(0), origin -> new Account());
        account.origins.addAll(origins);
        account.steps++;
        account.nanos += nanos;
    }

    private Profile profile(Duration total) {
        return new Profile(
                total,
                accounts.values().stream()
                        .map(Account::entry)
                        .sorted(Comparator.comparing(Profile.Entry::time).reversed())
                        .toList());
    }

    private static final class Account {
        final Set<Origin> origins = new LinkedHashSet<>();
        long steps;
        long nanos;

        Profile.Entry entry() {
            List<SavedOperator> all = SavedOperator.listOf(origins);
            return new Profile.Entry(all.get(0), all.subList(1, all.size()), steps, Duration.ofNanos(nanos));
        }
    }
}

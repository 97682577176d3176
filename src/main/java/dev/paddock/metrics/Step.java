package dev.paddock.metrics;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What happened between two moments.
 *
 * @param endMillis since 1970
 * @param traffic only of the sources that had any
 * @param queued the sources that had requests waiting at the end, and how many
 */
public record Step(
        long endMillis,
        double seconds,
        Map<Source, Traffic> traffic,
        Map<Source, Integer> queued,
        Map<String, Load> devices) {
    static final Step NONE = new Step(0, 0, Map.of(), Map.of(), Map.of());

    /** Steps that follow each other, as one. */
    public static Step join(List<Step> steps) {
        if (steps.isEmpty()) {
            return NONE;
        }
        Step last = steps.get(steps.size() - 1);
        double seconds = steps.stream().mapToDouble(Step::seconds).sum();
        Map<String, Load> devices = new LinkedHashMap<>();
        last.devices.forEach((name, end) -> {
            double busy = steps.stream()
                    .mapToDouble(step -> step.devices.getOrDefault(name, end).busyShare() * step.seconds)
                    .sum();
            devices.put(name, new Load(Math.min(busy / seconds, 1), end.queued(), end.usedMemoryBytes()));
        });
        Map<Source, Traffic> traffic =
                sumBy(steps.stream().flatMap(step -> step.traffic.entrySet().stream()), source -> source);
        return new Step(last.endMillis, seconds, traffic, last.queued, devices);
    }

    public Step only(Predicate<Source> wanted) {
        return new Step(endMillis, seconds, only(traffic, wanted), only(queued, wanted), devices);
    }

    public Traffic total() {
        return Traffic.sum(traffic.values());
    }

    public int totalQueued() {
        return queued.values().stream().mapToInt(Integer::intValue).sum();
    }

    public Map<String, Traffic> byModel() {
        return sumBy(traffic.entrySet().stream(), Source::model);
    }

    private static <K> Map<K, Traffic> sumBy(Stream<Map.Entry<Source, Traffic>> parts, Function<Source, K> key) {
        return parts.collect(Collectors.groupingBy(
                part -> key.apply(part.getKey()),
                Collectors.mapping(
                        Map.Entry::getValue, Collectors.collectingAndThen(Collectors.toList(), Traffic::sum))));
    }

    private static <V> Map<Source, V> only(Map<Source, V> all, Predicate<Source> wanted) {
        return all.entrySet().stream()
                .filter(entry -> wanted.test(entry.getKey()))
                .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** A device's share of busy workers over a step, and its queue and memory at the end. */
    public record Load(double busyShare, int queued, long usedMemoryBytes) {}
}

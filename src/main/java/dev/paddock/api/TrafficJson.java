package dev.paddock.api;

import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Outcome;
import dev.paddock.metrics.Step;
import dev.paddock.metrics.Traffic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Traffic as the routes describe it. */
final class TrafficJson {
    private static final int GLANCE_SECONDS = 60;
    private static final MathContext FOUR_DIGITS = new MathContext(4);

    private TrafficJson() {}

    /** The time that a model's description sums up. */
    static Step glance(Monitor monitor) {
        return monitor.history().last(GLANCE_SECONDS);
    }

    static ObjectNode of(Step step) {
        return of(step.total(), step.seconds());
    }

    static ObjectNode of(Traffic traffic, double seconds) {
        ObjectNode node = Json.object()
                .put("requests", traffic.requests())
                .put("requests_per_second", seconds == 0 ? 0 : rounded((double) traffic.requests() / seconds));
        ObjectNode outcomes = node.putObject("outcomes");
        for (Outcome outcome : Outcome.values()) {
            outcomes.put(outcome.word(), traffic.requests(outcome));
        }
        return node.put("p50_ms", known(traffic.percentileMillis(0.5)))
                .put("p95_ms", known(traffic.percentileMillis(0.95)))
                .put("p99_ms", known(traffic.percentileMillis(0.99)))
                .put("queue_ms", known(traffic.meanQueueMillis()))
                .put("compute_ms", known(traffic.meanComputeMillis()))
                .put("batch_size", known(traffic.meanBatchSize()));
    }

    static double rounded(double figure) {
        return BigDecimal.valueOf(figure).round(FOUR_DIGITS).doubleValue();
    }

    private static @Nullable Double known(OptionalDouble figure) {
        return figure.isPresent() ? Double.valueOf(rounded(figure.getAsDouble())) : null;
    }
}

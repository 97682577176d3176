package dev.paddock.cli;

import dev.paddock.engine.SavedOperator;
import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Benchmarks of one model, as tables or JSON. */
final class BenchReport {
    private BenchReport() {}

    static ObjectNode json(List<Benchmark> results) {
        ObjectNode report =
                Outlets.JSON.createObjectNode().put("device", results.get(0).device());
        ArrayNode inputs = report.putArray("inputs");
        results.get(0).inputs().forEach((name, tensor) -> inputs.add(BinaryMessage.describe(name, tensor)));
        ArrayNode entries = report.putArray("results");
        for (Benchmark result : results) {
            ArrayNode operators = entries.addObject()
                    .put("threads", result.threads())
                    .put("runs", result.nanos().size())
                    .put("median_ms", result.percentileMillis(50))
                    .put("min_ms", result.percentileMillis(0))
                    .put("p10_ms", result.percentileMillis(10))
                    .put("p90_ms", result.percentileMillis(90))
                    .put("max_ms", result.percentileMillis(100))
                    .putArray("operators");
            for (Benchmark.Cost cost : result.operators()) {
                ObjectNode operator = Outlets.JSON.valueToTree(cost.operator());
                operator.put("mean_ms", cost.nanos() / 1e6)
                        .set("fused_with", Outlets.JSON.valueToTree(cost.fusedWith()));
                operators.add(operator);
            }
        }
        return report;
    }

    /** The profile is that of the last benchmark. */
    static void print(List<Benchmark> results, int top, PrintWriter out) {
        Benchmark last = results.get(results.size() - 1);
        out.println("Device:  " + last.device());
        last.inputs().forEach((name, tensor) -> out.println("Input:   " + Printable.line(name + " " + tensor)));
        Table times = new Table("THREADS", "MEDIAN", "P10", "P90", "MIN", "MAX", "RUNS");
        for (Benchmark result : results) {
            times.add(
                    result.threads(),
                    millis(result.percentileMillis(50)),
                    millis(result.percentileMillis(10)),
                    millis(result.percentileMillis(90)),
                    millis(result.percentileMillis(0)),
                    millis(result.percentileMillis(100)),
                    result.nanos().size());
        }
        out.println();
        times.print(out);
        if (top > 0 && !last.operators().isEmpty()) {
            double total =
                    last.operators().stream().mapToDouble(Benchmark.Cost::nanos).sum();
            out.printf("%nWhere the time goes with --threads %s:%n%n", last.threads());
            byType(last, total, top).print(out);
            out.println();
            byOperator(last, total, top).print(out);
        }
    }

    private static Table byType(Benchmark result, double total, int top) {
        Map<String, DoubleSummaryStatistics> types = result.operators().stream()
                .collect(Collectors.groupingBy(
                        cost -> cost.operator().type(), Collectors.summarizingDouble(Benchmark.Cost::nanos)));
        Table table = new Table("SHARE", "MEAN", "TYPE", "COUNT");
        types.entrySet().stream()
                .sorted(Comparator.comparingDouble(type -> -type.getValue().getSum()))
                .limit(top)
                .forEach(type -> {
                    double nanos = type.getValue().getSum();
                    table.add(
                            share(nanos, total),
                            millis(nanos / 1e6),
                            type.getKey(),
                            type.getValue().getCount());
                });
        return table;
    }

    private static Table byOperator(Benchmark result, double total, int top) {
        Table table = new Table("SHARE", "MEAN", "OPERATOR", "BLOCK:INDEX", "LAYER");
        for (Benchmark.Cost cost : result.operators().stream().limit(top).toList()) {
            SavedOperator operator = cost.operator();
            String types = Stream.concat(Stream.of(operator), cost.fusedWith().stream())
                    .map(SavedOperator::type)
                    .distinct()
                    .collect(Collectors.joining("+"));
            String place = operator.block() + ":" + operator.index();
            table.add(share(cost.nanos(), total), millis(cost.nanos() / 1e6), types, place, operator.layer());
        }
        return table;
    }

    private static String millis(double millis) {
        return String.format(Locale.ROOT, "%.3f ms", millis);
    }

    private static String share(double part, double whole) {
        return String.format(Locale.ROOT, "%5.1f%%", whole == 0 ? 0 : 100 * part / whole);
    }
}

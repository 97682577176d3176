package dev.paddock.cli;

import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;

/** Columns of text for a terminal. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    Table(String... headings) {
        add((Object[]) headings);
    }

    void add(Object... cells) {
        rows.add(Arrays.stream(cells).map(Printable::line).toList());
    }

    void print(PrintWriter out) {
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row ->
                Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            out.println(line.toString().stripTrailing());
        }
    }

    static String bytes(long count) {
        double size = (double) count / 1000;
        int unit = 0;
        for (; size >= 999.95 && unit < 3; unit++) {
            size /= 1000;
        }
        return count < 1000 ? count + " B" : String.format(Locale.ROOT, "%.1f %sB", size, "kMGT".charAt(unit));
    }

    /** A tensor of a reply, as {@code image FP32 [-1,3,28,28]}. */
    static String tensor(JsonNode tensor) {
        return Printable.line("%s %s %s"
                .formatted(
                        tensor.path("name").asString(), tensor.path("datatype").asString(), tensor.path("shape")));
    }
}

package dev.paddock.cli;

import dev.paddock.inference.Printable;
import java.io.PrintWriter;
import java.io.Writer;

/** A bar that redraws its own line as bytes are sent or received. */
final class Progress implements AutoCloseable {
    private static final int WIDTH = 30;

    private final String label;
    private final long total;
    private final PrintWriter terminal;
    private long done;
    private int shownPercent = -1;

    Progress(String label, long total, PrintWriter terminal) {
        this.label = Printable.line(label);
        this.total = total;
        this.terminal = terminal;
    }

    static Progress hidden() {
        return new Progress("", 0, new PrintWriter(Writer.nullWriter()));
    }

    synchronized void advance(long bytes) {
        done += bytes;
        int percent = done >= total ? 100 : (int) (100.0 * (double) done / (double) total);
        if (percent != shownPercent) {
            shownPercent = percent;
            String bar = "=".repeat(percent * WIDTH / 100);
            terminal.printf(
                    "\r%s [%s%s] %3d%% of %s",
                    label, bar, " ".repeat(WIDTH - bar.length()), percent, Table.bytes(total));
            terminal.flush();
        }
    }

    @Override
    public synchronized void close() {
        if (shownPercent >= 0) {
            terminal.println();
            terminal.flush();
        }
    }
}

package dev.paddock.device.cuda;

import java.util.Arrays;
import java.util.stream.LongStream;

/** A kernel's macros and arguments, the latter in the order of its struct. */
final class Launch {
    private final Run run;
    private final String template;
    private final StringBuilder preamble = new StringBuilder();
    private final LongStream.Builder arguments = LongStream.builder();

    Launch(Run run, String template) {
        this.run = run;
        this.template = template;
    }

    Launch define(String macro, Object value) {
        preamble.append("#define ").append(macro).append(' ').append(value).append('\n');
        return this;
    }

    /** Passes a value's address, and defines a macro as the type of its elements. */
    Launch operand(String macro, Datum datum) {
        return define(macro, datum.storage().type).pass(datum.address());
    }

    Launch pass(long... values) {
        Arrays.stream(values).forEach(arguments);
        return this;
    }

    /** Passes the chain, which is the last field. */
    Launch chain(Chain chain) {
        preamble.append(chain.source());
        return pass(chain.arguments());
    }

    void start(int blocks) {
        run.launch(template, preamble.toString(), blocks, arguments.build().toArray());
    }
}

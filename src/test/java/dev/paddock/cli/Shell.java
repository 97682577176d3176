package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Runs commands as a user would, and keeps what the last one printed. */
final class Shell {
    final Map<String, String> environment = new HashMap<>();
    String out = "";
    String err = "";

    Shell expect(int status, Object... arguments) {
        StringWriter printed = new StringWriter();
        StringWriter complaints = new StringWriter();
        int actual = Paddock.commandLine(environment)
                .setOut(new PrintWriter(printed))
                .setErr(new PrintWriter(complaints))
                .execute(Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
        out = printed.toString();
        err = complaints.toString();
        assertThat(actual).as(out + err).isEqualTo(status);
        return this;
    }

    Shell succeed(Object... arguments) {
        return expect(0, arguments);
    }

    JsonNode json() {
        return Outlets.JSON.readTree(out);
    }
}

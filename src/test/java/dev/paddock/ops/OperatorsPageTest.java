package dev.paddock.ops;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.program.Dialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Generates the lists in docs/operators.md from the lowering table, and fails if the page is behind. */
class OperatorsPageTest {
    private static final Path PAGE = Path.of("docs", "operators.md");
    private static final String MARK = "<!-- Generated from here on: mvn test -Dtest=OperatorsPageTest -Dwrite -->\n";
    private static final int WIDTH = 120;

    @Test
    void thePageListsEveryOperator() throws IOException {
        String page = Files.readString(PAGE);
        String expected = page.substring(0, page.indexOf(MARK))
                + MARK
                + section("PIR", Dialect.Format.PIR)
                + section("ProgramDesc", Dialect.Format.PROGRAM_DESC);
        if (System.getProperty("write") != null) {
            Files.writeString(PAGE, expected);
        }
        assertThat(Files.readString(PAGE)).as(MARK).isEqualTo(expected);
    }

    private static String section(String title, Dialect.Format format) {
        List<String> names = Lowerings.names(format).stream()
                .filter(name -> !name.startsWith("builtin."))
                .toList();
        StringBuilder text = new StringBuilder("\n## " + title + ": " + names.size() + " operators\n\n");
        int lineStart = text.length();
        for (String name : names) {
            if (text.length() - lineStart + name.length() + 3 > WIDTH) {
                text.append('\n');
                lineStart = text.length();
            }
            text.append(text.length() == lineStart ? "`" : " `").append(name).append('`');
        }
        return text.append('\n').toString();
    }
}

package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.Engine;
import dev.paddock.error.Limit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.FileSystemResource;

class ServerSettingsTest {
    private static final String DEFAULTS = "src/main/resources/application.yml";

    @Test
    void theExampleFileListsEverySettingWithItsDefault() throws IOException {
        EnumerablePropertySource<?> defaults = read(DEFAULTS);
        EnumerablePropertySource<?> example = read("config/application.yml");

        assertThat(List.of(defaults.getPropertyNames()))
                .filteredOn(name -> name.startsWith("paddock."))
                .isSubsetOf(example.getPropertyNames());
        for (String name : example.getPropertyNames()) {
            assertThat(example.getProperty(name)).as(name).isEqualTo(defaults.getProperty(name));
        }
    }

    @Test
    void aFolderIsAPlainPathAndABareTimeoutIsSeconds() throws IOException {
        assertThat(bind("paddock.data", "db/../my data").dataFolder()).isEqualTo(Path.of("db/../my data"));
        assertThat(bind("paddock.limits.timeout", "90").limits().timeout()).hasSeconds(90);
    }

    @ParameterizedTest
    @CsvSource({
        "paddock.cpu.thread, 2",
        "paddock.cpu.threads, -1",
        "paddock.cpu.threads, many",
        "paddock.data, ''",
        "paddock.limits.timeout, 0s",
        "paddock.limits.client-timeout, 0s",
        "paddock.limits.slowest-transfer, 0",
        "paddock.limits.request-size, 2GB"
    })
    void aBadSettingIsRefusedByName(String name, String value) {
        assertThatThrownBy(() -> bind(name, value)).hasStackTraceContaining(name);
    }

    /** A setting without a default may stand there commented out. */
    @Test
    void theExampleFileExplainsEverySettingOfTheRecords() throws IOException {
        Pattern entry = Pattern.compile("( *)(?:# ( *))?([a-z][a-z0-9-]*):( .*)?");
        Set<String> explained = new HashSet<>();
        List<String> path = new ArrayList<>();
        boolean afterComment = false;
        int explainedDepth = Integer.MAX_VALUE;
        for (String line : Files.readAllLines(Path.of("config/application.yml"))) {
            Matcher key = entry.matcher(line);
            int depth = key.matches() ? (key.group(1) + Objects.toString(key.group(2), "")).length() / 2 : -1;
            if (depth < 0 || depth > path.size()) {
                afterComment = line.strip().startsWith("#");
                explainedDepth = Integer.MAX_VALUE;
                continue;
            }
            path.subList(depth, path.size()).clear();
            path.add(key.group(3));
            // One comment may stand over several settings, or over a section.
            explainedDepth = afterComment ? depth : explainedDepth;
            afterComment = false;
            if (depth >= explainedDepth) {
                explained.add(String.join(".", path));
            }
        }
        assertThat(Variables.settings().keySet())
                .contains("paddock.limits.upload-size")
                .isSubsetOf(explained);
    }

    @Test
    void everyLimitHasItsDefaultInTheTable() throws IOException {
        String page = Files.readString(Path.of("docs/limits.md"));
        EnumerablePropertySource<?> defaults = read(DEFAULTS);
        for (String name : Variables.settings().keySet()) {
            if (name.startsWith("paddock.limits.")) {
                assertThat(page)
                        .contains("`%s` | `%s` |"
                                .formatted(name.substring("paddock.".length()), defaults.getProperty(name)));
            }
        }
    }

    @Test
    void theServerAndTheLibraryHaveTheSameLimits() throws IOException {
        Map<Limit, Long> defaults = bindVariables(Map.of()).limits().ofEngine();
        for (Limit limit : Limit.values()) {
            assertThat(defaults).containsEntry(limit, limit.byDefault());
            assertThat(bind(limit.toString(), "7").limits().ofEngine())
                    .containsEntry(limit, limit == Limit.FOLDING_TIME ? 7000L : 7L);
            assertThatThrownBy(() -> Engine.builder().limit(limit, 0)).hasMessageContaining(limit.toString());
        }
    }

    @Test
    void aVariableMayDropTheDashesOrHaveUnderscoresForThem() throws IOException {
        LimitSettings limits = bindVariables(Map.of(
                        "PADDOCK_LIMITS_UPLOADFILES",
                        "3",
                        "PADDOCK_LIMITS_QUEUE_LENGTH",
                        "4",
                        "PADDOCK_TRACING_HEADERS_AUTHORIZATION",
                        "key"))
                .limits();
        assertThat(limits.uploadFiles()).isEqualTo(3);
        assertThat(limits.queueLength()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"PADDOCK_CPU_THREAD", "PADDOCK_CPUTHREADS", "PADDOCK_LIMITS", "PADDOCK_DATA_DIR", "PADDOCK_PORT"
            })
    void anUnknownVariableIsRefusedByNameAndNotByValue(String name) {
        assertThatThrownBy(() -> bindVariables(Map.of(name, "8080")))
                .hasMessageContaining(name)
                .hasMessageNotContaining("8080");
    }

    @Test
    void anInvalidVariableIsRefusedByName() {
        assertThatThrownBy(() -> bindVariables(Map.of("PADDOCK_CPU_THREADS", "many")))
                .hasStackTraceContaining("paddock.cpu.threads");
    }

    @Test
    void theVariablesOfKubernetesAndTheLauncherAreNotSettings() throws IOException {
        Map<String, Object> variables =
                new HashMap<>(Map.of("PADDOCK_HOME", "/x", "PADDOCK_JAVA_OPTS", "-Xmx1g", "PADDOCK_API_KEY", "k"));
        for (String service : List.of("PADDOCK", "PADDOCK_GRPC", "PADDOCK_DATABASE")) {
            variables.putAll(Map.of(
                    service + "_SERVICE_HOST", "127.0.0.2",
                    service + "_SERVICE_PORT", "80",
                    service + "_SERVICE_PORT_HTTP", "80",
                    service + "_PORT", "tcp://127.0.0.2:80",
                    service + "_PORT_80_TCP", "tcp://127.0.0.2:80",
                    service + "_PORT_80_TCP_ADDR", "127.0.0.2"));
        }
        assertThat(bindVariables(variables).grpc().port()).isEqualTo(8081);
    }

    private static ServerSettings bind(String name, String value) throws IOException {
        return bind(new MapPropertySource("given", Map.of(name, value)));
    }

    private static ServerSettings bindVariables(Map<String, Object> variables) throws IOException {
        return bind(new SystemEnvironmentPropertySource("systemEnvironment", variables));
    }

    private static ServerSettings bind(MapPropertySource given) throws IOException {
        ConfigurableEnvironment environment = new AbstractEnvironment() {};
        environment.getPropertySources().addLast(given);
        environment.getPropertySources().addLast(read(DEFAULTS));
        ConfigurationPropertySources.attach(environment);
        return ServerSettings.bind(environment);
    }

    private static EnumerablePropertySource<?> read(String file) throws IOException {
        return (EnumerablePropertySource<?>) new YamlPropertySourceLoader()
                .load(file, new FileSystemResource(file))
                .get(0);
    }
}

package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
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
        "paddock.limits.request-size, 2GB"
    })
    void aBadSettingIsRefusedByName(String name, String value) {
        assertThatThrownBy(() -> bind(name, value)).hasStackTraceContaining(name);
    }

    private static ServerSettings bind(String name, String value) throws IOException {
        MapPropertySource given = new MapPropertySource("given", Map.of(name, value));
        return ServerSettings.bind(new Binder(ConfigurationPropertySources.from(List.of(given, read(DEFAULTS)))));
    }

    private static EnumerablePropertySource<?> read(String file) throws IOException {
        return (EnumerablePropertySource<?>) new YamlPropertySourceLoader()
                .load(file, new FileSystemResource(file))
                .get(0);
    }
}

package dev.paddock.repository;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsJsonTest {
    @Test
    void keepsTheOrderOfMapsAndLists() {
        Settings settings = parse("""
                {"outputs": {"z": "%53", "a": "mean"}, "inputs": ["y", "b"], "shapes": {"y": [-1, 3.0]}, "device": "cpu"}""");

        for (Settings same :
                List.of(settings, parse(SettingsJson.toTree(settings).toString()))) {
            assertThat(same.outputs()).containsExactly(entry("z", "%53"), entry("a", "mean"));
            assertThat(same.inputs()).containsExactly(entry("y", "y"), entry("b", "b"));
            assertThat(same.shapes()).containsExactly(entry("y", List.of(-1L, 3L)));
            assertThat(same.device()).isEqualTo("cpu");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \r\n", "{}", "null", "{\"inputs\": null, \"shapes\": null, \"device\": null}"})
    void nothingMeansTheDefaults(String json) {
        assertThat(parse(json)).usingRecursiveComparison().isEqualTo(Settings.defaults());
    }

    @Test
    void readsWhatWindowsSaves() {
        String json = "{\"outputs\": [\"分数\"]}\r\n";
        assertThat(parse("\uFEFF" + json).outputs()).containsOnlyKeys("分数");
        assertThat(SettingsJson.parse(json.getBytes(UTF_16)).outputs()).containsOnlyKeys("分数");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"output": ["a"]}                     | no setting 'output'
            {"output": null}                      | no setting 'output'
            []                                    | not a JSON object
            {"device": "cpu"                      | not valid JSON
            {"device": "cpu"} {}                  | not valid JSON
            {"device": "cpu", "device": "cuda"}   | "device"
            {"device": 0}                         | 'device' cannot be 0
            {"outputs": "a"}                      | 'outputs' cannot hold "a"
            {"outputs": [53]}                     | 'outputs' cannot hold 53
            {"outputs": ["a", "a"]}               | lists 'a' twice
            {"inputs": {"": "a"}}                 | empty name
            {"shapes": [1, 3]}                    | 'shapes' cannot hold [1,3]
            {"shapes": {"x": [1.5]}}              | 'shapes' cannot hold [1.5]
            {"shapes": {"x": [-2]}}               | 'shapes' cannot hold [-2]
            {"shapes": {"x": [null]}}             | 'shapes' cannot hold [null]
            {"shapes": {"x": [1e30]}}             | 'shapes' cannot hold
            """)
    void refusesByName(String json, String words) {
        assertThatThrownBy(() -> parse(json))
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.BAD_SETTINGS));
    }

    private static Settings parse(String json) {
        return SettingsJson.parse(json.getBytes(UTF_8));
    }
}

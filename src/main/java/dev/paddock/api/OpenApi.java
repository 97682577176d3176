package dev.paddock.api;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The description of the routes, merged from the files in {@code openapi/}, each of which covers one area. */
final class OpenApi {
    private OpenApi() {}

    static ObjectNode describe() {
        ObjectNode whole = Json.object();
        try {
            Resource[] parts = new PathMatchingResourcePatternResolver().getResources("classpath*:openapi/*.yaml");
            Arrays.sort(parts, Comparator.comparing(part -> String.valueOf(part.getFilename())));
            for (Resource part : parts) {
                merge(whole, read(part), part.getFilename() + "#");
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        AccessDescription.addTo(whole);
        whole.withObjectProperty("info").put("version", Release.version());
        return whole;
    }

    /** A key may be in several parts only if it holds a map, so no part can silently replace what another says. */
    static void merge(ObjectNode whole, JsonNode part, String place) {
        part.forEachEntry((key, value) -> {
            JsonNode before = whole.get(key);
            if (before == null) {
                whole.set(key, value);
            } else if (before instanceof ObjectNode map && value.isObject()) {
                merge(map, value, place + "/" + key);
            } else {
                throw new IllegalStateException("%s/%s is in another part too.".formatted(place, key));
            }
        });
    }

    private static JsonNode read(Resource part) throws IOException {
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        try (InputStream in = part.getInputStream()) {
            return Json.tree(new Yaml(new SafeConstructor(options)).load(in));
        }
    }
}

package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PropertiesLoaderUtils;
import org.springframework.http.CacheControl;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/** The description, and Swagger UI to browse it. Both are read only when asked for, so they cost the start nothing. */
@RestController
final class OpenApiController {
    /** The browser itself then refuses any request to another host. */
    private static final String POLICY =
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

    private final Supplier<JsonNode> description = SingletonSupplier.of(OpenApi::describe);

    @GetMapping("/openapi.json")
    ResponseEntity<byte[]> description() {
        return Json.ok(description.get());
    }

    @GetMapping("/docs")
    ResponseEntity<Resource> page() {
        return send("openapi/page/index.html", "text/html");
    }

    @GetMapping("/docs/{file}")
    ResponseEntity<Resource> file(@PathVariable String file) throws IOException {
        return switch (file) {
            case "start.js" -> send("openapi/page/start.js", "text/javascript");
            case "swagger-ui-bundle.js" -> send(swaggerUi() + "swagger-ui-bundle.js", "text/javascript");
            case "swagger-ui.css" -> send(swaggerUi() + "swagger-ui.css", "text/css");
            default ->
                throw new PaddockException(
                        ErrorCode.NOT_FOUND, "The page has no file '%s'.".formatted(file), "Open /docs.");
        };
    }

    private static String swaggerUi() throws IOException {
        Resource facts = new ClassPathResource("META-INF/maven/org.webjars/swagger-ui/pom.properties");
        return "META-INF/resources/webjars/swagger-ui/%s/"
                .formatted(PropertiesLoaderUtils.loadProperties(facts).getProperty("version"));
    }

    private static ResponseEntity<Resource> send(String resource, String type) {
        return ResponseEntity.ok()
                .contentType(MediaType.parseMediaType(type + ";charset=utf-8"))
                .cacheControl(CacheControl.maxAge(Duration.ofMinutes(10)))
                .header("Content-Security-Policy", POLICY)
                .body(new ClassPathResource(resource));
    }
}

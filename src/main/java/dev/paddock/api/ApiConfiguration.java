package dev.paddock.api;

import dev.paddock.repository.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.coyote.ContinueResponseTiming;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The routes, and what they need of Tomcat. */
@Configuration(proxyBeanMethods = false)
@Import({
    ModelsController.class,
    InspectionController.class,
    OpenApiController.class,
    TrialsController.class,
    ExplainController.class,
    MetadataController.class,
    InferRoute.class,
    Dashboard.class,
    PlainPaths.class,
    ErrorAdvice.class
})
public class ApiConfiguration {
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> tomcat(DataFolder data) throws IOException {
        // Tomcat's default is two new folders in the system's temporary one, which a killed server would leave behind.
        var base = data.scratch().resolve("tomcat");
        var documents = Files.createDirectories(base.resolve("documents"));
        return factory -> {
            factory.setBaseDirectory(base.toFile());
            factory.setDocumentRoot(documents.toFile());
            factory.addContextCustomizers(
                    context -> context.getParent().getPipeline().addValve(new ErrorValve()));
            // A client that asks first then learns of a refusal before it has sent its gigabytes.
            factory.addConnectorCustomizers(connector -> connector.setProperty(
                    "continueResponseTiming", ContinueResponseTiming.ON_REQUEST_BODY_READ.toString()));
        };
    }
}

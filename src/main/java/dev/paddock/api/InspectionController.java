package dev.paddock.api;

import dev.paddock.engine.Inspector;
import dev.paddock.inference.InspectionService;
import dev.paddock.repository.DataFolder;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.util.FileSystemUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Looking inside files and versions, and exporting them. */
@RestController
final class InspectionController {
    private static final Logger LOG = LoggerFactory.getLogger(InspectionController.class);
    private static final String VERSION = "/api/models/{name}/versions/{version}";

    private final InspectionService inspection;
    private final ApiLimits limits;
    private final Path scratch;

    InspectionController(InspectionService inspection, ApiLimits limits, DataFolder data) {
        this.inspection = inspection;
        this.limits = limits;
        this.scratch = data.scratch();
    }

    @PostMapping("/api/inspect")
    ResponseEntity<byte[]> inspect(HttpServletRequest request) throws IOException {
        return Json.ok(GraphJson.overview(inspection.overview(new MultipartUpload(request, limits))));
    }

    @GetMapping(VERSION + "/graph")
    ResponseEntity<byte[]> graph(@PathVariable String name, @PathVariable String version, HttpServletRequest request) {
        Inspector.Stage stage =
                new Query(request, "stage").choice("stage", List.of(Inspector.Stage.values()), Inspector.Stage.PRUNED);
        return Json.ok(inspection.ask(name, version, inspector -> GraphJson.graph(inspector.graph(stage))));
    }

    @GetMapping(VERSION + "/passes")
    ResponseEntity<byte[]> passes(@PathVariable String name, @PathVariable String version) {
        return Json.ok(ReportJson.passes(inspection.ask(name, version, Inspector::passes)));
    }

    @GetMapping(VERSION + "/parameters")
    ResponseEntity<byte[]> parameters(@PathVariable String name, @PathVariable String version) {
        return Json.ok(ReportJson.parameters(inspection.ask(name, version, Inspector::parameters)));
    }

    @GetMapping(VERSION + "/parameter.npy")
    void parameter(
            @PathVariable String name,
            @PathVariable String version,
            HttpServletRequest request,
            HttpServletResponse reply)
            throws IOException {
        String parameter = new Query(request, "name").required("name");
        offer(reply, MediaType.APPLICATION_OCTET_STREAM_VALUE, "parameter.npy");
        inspection.writeParameter(name, version, parameter, reply.getOutputStream());
    }

    @GetMapping(VERSION + "/export")
    void export(@PathVariable String name, @PathVariable String version, HttpServletResponse reply) throws IOException {
        Path folder = scratch.resolve("export-" + UUID.randomUUID());
        try {
            List<Path> files = inspection.ask(name, version, inspector -> inspector.export(folder));
            offer(reply, "application/zip", "export.zip");
            // Closed only on success: a zip that is cut short must not look whole.
            ZipOutputStream zip = new ZipOutputStream(reply.getOutputStream());
            // Weights hardly compress, and trying would take a core from the models.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Path file : files) {
                zip.putNextEntry(new ZipEntry(String.valueOf(file.getFileName())));
                Files.copy(file, zip);
            }
            zip.close();
        } finally {
            remove(folder);
        }
    }

    /** The file's name is fixed, so that no user's text reaches a header. */
    private static void offer(HttpServletResponse reply, String type, String fileName) {
        reply.setContentType(type);
        reply.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"" + fileName + "\"");
    }

    private static void remove(Path folder) {
        try {
            FileSystemUtils.deleteRecursively(folder);
        } catch (IOException failure) {
            LOG.warn("{} stays until the next start: {}", folder, failure.toString());
        }
    }
}

package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.http.HttpHeaders;
import org.springframework.util.StringUtils;
import org.springframework.web.HttpRequestMethodNotSupportedException;

/** Serves the dashboard from the jar. It is a servlet of its own on a few paths, so other requests never meet it. */
final class Dashboard extends ServletRegistrationBean<HttpServlet> {
    /** The empty pattern is the root alone. The others are the views of {@code frontend/src/app/App.tsx}. */
    private static final String[] PATHS = {
        "", "/models/*", "/upload", "/pipelines/*", "/monitor", "/access", "/assets/*"
    };

    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self';"
            + " img-src 'self' data:; connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none';"
            + " frame-ancestors 'none'";
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html;charset=UTF-8",
            "js", "text/javascript;charset=UTF-8",
            "css", "text/css;charset=UTF-8",
            "txt", "text/plain;charset=UTF-8",
            "svg", "image/svg+xml",
            "woff2", "font/woff2");
    private static final Pattern ASSET = Pattern.compile("/\\w[\\w.-]*\\.(" + String.join("|", TYPES.keySet()) + ")");
    private static final Pattern HASHED = Pattern.compile(".*-[\\w-]{8}\\.\\w+");
    private static final Pattern TAKES_GZIP = Pattern.compile("(?i)(^|[ ,])gzip(?! *; *q=0(\\.0*)? *(,|$))");

    Dashboard() {
        super(new Files(), PATHS);
    }

    @SuppressWarnings("serial") // Servlets are never serialised.
    private static final class Files extends HttpServlet {
        /** Only files that exist, so it is bounded by the jar. */
        private final Map<String, Content> contents = new ConcurrentHashMap<>();

        @Override
        protected void service(HttpServletRequest request, HttpServletResponse reply) throws IOException {
            try {
                if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
                    throw new HttpRequestMethodNotSupportedException(request.getMethod(), List.of("GET", "HEAD"));
                }
                send(fileOf(request), request, reply);
            } catch (HttpRequestMethodNotSupportedException | RuntimeException failure) {
                ErrorAdvice.answer(failure, request, reply);
            }
        }

        private static String fileOf(HttpServletRequest request) {
            if (!request.getServletPath().equals("/assets")) {
                return "index.html";
            }
            String name = String.valueOf(request.getPathInfo());
            if (!ASSET.matcher(name).matches()) {
                throw missing();
            }
            return "assets" + name;
        }

        private void send(String file, HttpServletRequest request, HttpServletResponse reply) throws IOException {
            Content content = contents.computeIfAbsent(file, Content::read);
            if (content == null) {
                throw missing();
            }
            boolean compress = content.gzipped.length < content.plain.length
                    && TAKES_GZIP
                            .matcher(String.valueOf(request.getHeader(HttpHeaders.ACCEPT_ENCODING)))
                            .find();
            byte[] bytes = compress ? content.gzipped : content.plain;
            if (compress) {
                reply.setHeader(HttpHeaders.CONTENT_ENCODING, "gzip");
            }
            reply.setContentType(TYPES.get(StringUtils.getFilenameExtension(file)));
            reply.setContentLength(bytes.length);
            reply.addHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT_ENCODING);
            reply.setHeader(
                    HttpHeaders.CACHE_CONTROL,
                    HASHED.matcher(file).matches() ? "public, max-age=31536000, immutable" : "no-cache");
            reply.setHeader("Content-Security-Policy", POLICY);
            reply.setHeader("X-Content-Type-Options", "nosniff");
            reply.getOutputStream().write(bytes);
        }

        private static PaddockException missing() {
            return new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "This build of Paddock has no such file of the dashboard.",
                    "Reload the page. In a checkout, 'mvn package' builds the dashboard.");
        }
    }

    private static final class Content {
        final byte[] plain;
        final byte[] gzipped;

        private Content(byte[] plain) throws IOException {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (OutputStream gzip = new GZIPOutputStream(packed)) {
                gzip.write(plain);
            }
            this.plain = plain;
            this.gzipped = packed.toByteArray();
        }

        static @Nullable Content read(String file) {
            try (InputStream resource = Dashboard.class.getResourceAsStream("/dashboard/" + file)) {
                return resource == null ? null : new Content(resource.readAllBytes());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}

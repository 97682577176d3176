package dev.paddock.cli;

import dev.paddock.api.Release;
import dev.paddock.error.ErrorCode;
import dev.paddock.repository.Hashes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Lists and downloads the files of a Hugging Face repository. It uses {@link HttpURLConnection}, since the newer client
 * cannot notice a download that stalls.
 */
final class Hub {
    private static final int MOST_REDIRECTS = 10;
    private static final int ATTEMPTS = 4;
    private static final int PATIENCE_MILLIS = 60_000;
    private static final int LISTING_BYTES = 32 << 20;

    private final Map<String, String> environment;
    private final String endpoint;
    private final @Nullable String authorization;

    /**
     * A file of one commit.
     *
     * @param size -1 if the hub does not tell
     * @param sha256 empty if the hub does not tell, as for files outside Git LFS
     */
    record File(String name, URI address, long size, String sha256) {}

    Hub(Map<String, String> environment) {
        this.environment = environment;
        this.endpoint =
                Addresses.base(environment.getOrDefault("HF_ENDPOINT", "https://huggingface.co"), "HF_ENDPOINT");
        String token = environment.get("HF_TOKEN");
        this.authorization = token == null ? null : Addresses.bearer(token, "HF_TOKEN");
    }

    /** Every address names the commit, so that a push to the hub meanwhile cannot mix two models. */
    List<File> list(String repository, String revision) {
        URI address = URI.create(
                "%s/api/models/%s/revision/%s?blobs=true".formatted(endpoint, repository, Addresses.segment(revision)));
        JsonNode listing;
        try (InputStream in =
                open(address, 0, "%s at '%s'".formatted(repository, revision)).getInputStream()) {
            listing = Outlets.JSON.readTree(in.readNBytes(LISTING_BYTES));
        } catch (IOException failure) {
            throw unreachable(repository, failure);
        } catch (JacksonException notJson) {
            throw notAHub("its list of files is not JSON");
        }
        String commit = listing.path("sha").asString("");
        if (!commit.matches("\\p{XDigit}+") || !listing.path("siblings").isArray()) {
            throw notAHub("it names no commit or no files");
        }
        Map<String, File> files = new TreeMap<>();
        for (JsonNode entry : listing.path("siblings")) {
            String name = entry.path("rfilename").asString("");
            URI file = URI.create("%s/%s/resolve/%s/%s".formatted(endpoint, repository, commit, encode(name)));
            files.put(
                    name,
                    new File(
                            name,
                            file,
                            entry.path("size").asLong(-1),
                            entry.at("/lfs/sha256").asString("")));
        }
        return List.copyOf(files.values());
    }

    /** Resumes a download that breaks off, and checks the result against the listing. */
    void download(File file, Path target, Progress progress) {
        for (int attempt = 1; ; attempt++) {
            try {
                fetchRest(file, target, progress);
                break;
            } catch (IOException broken) {
                if (attempt == ATTEMPTS) {
                    throw unreachable(file.name(), broken);
                }
            }
        }
        try (InputStream in = Files.newInputStream(target)) {
            if (!file.sha256().isEmpty()
                    && !file.sha256()
                            .equalsIgnoreCase(Hashes.describe(file.name(), in).sha256())) {
                throw damaged(file);
            }
        } catch (IOException failure) {
            throw noRoom(failure);
        }
    }

    private void fetchRest(File file, Path target, Progress progress) throws IOException {
        long had = Files.size(target);
        HttpURLConnection connection = open(file.address(), had, file.name());
        boolean resumed = connection.getResponseCode() == HttpURLConnection.HTTP_PARTIAL;
        long size = resumed ? had : 0;
        progress.advance(size - had);
        long expected = file.size() >= 0 || connection.getContentLengthLong() < 0
                ? file.size()
                : size + connection.getContentLengthLong();
        try (InputStream in = connection.getInputStream();
                OutputStream out = Files.newOutputStream(
                        target, resumed ? StandardOpenOption.APPEND : StandardOpenOption.TRUNCATE_EXISTING)) {
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                size += count;
                if (expected >= 0 && size > expected) {
                    throw damaged(file);
                }
                try {
                    out.write(buffer, 0, count);
                } catch (IOException failure) {
                    throw noRoom(failure);
                }
                progress.advance(count);
            }
        }
        if (size < expected) {
            throw new EOFException("it ended after %s of %s bytes".formatted(size, expected));
        }
    }

    /** Follows redirects itself: large files come from other hosts, which must not see the token. */
    private HttpURLConnection open(URI first, long from, String what) throws IOException {
        URI address = first;
        for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
            HttpURLConnection connection =
                    (HttpURLConnection) address.toURL().openConnection(Proxies.choose(address, environment));
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(PATIENCE_MILLIS);
            connection.setReadTimeout(PATIENCE_MILLIS);
            connection.setRequestProperty("Accept", "*/*");
            connection.setRequestProperty("User-Agent", "paddock/" + Release.version());
            if (authorization != null && Addresses.haveOneOrigin(address, first)) {
                connection.setRequestProperty("Authorization", authorization);
            }
            if (from > 0) {
                connection.setRequestProperty("Range", "bytes=%s-".formatted(from));
            }
            int status = connection.getResponseCode();
            if (status / 100 == 2) {
                return connection;
            }
            String location = connection.getHeaderField("Location");
            connection.disconnect();
            if (status / 100 != 3 || location == null) {
                throw refusal(status, what);
            }
            address = follow(address, location);
        }
        throw notAHub("it redirects without end");
    }

    private URI follow(URI from, String location) {
        URI to;
        try {
            to = from.resolve(new URI(location));
        } catch (URISyntaxException malformed) {
            throw notAHub("it redirects to a malformed address");
        }
        if (!Addresses.isWeb(to) || (Addresses.isSecure(from) && !Addresses.isSecure(to))) {
            throw notAHub("it redirects to an address that is not HTTPS");
        }
        return to;
    }

    private String encode(String name) {
        List<String> segments = List.of(name.split("/", -1));
        if (!Collections.disjoint(segments, List.of("", ".", ".."))) {
            throw notAHub("it lists the file '%s', which is outside the repository".formatted(name));
        }
        return segments.stream().map(Addresses::segment).collect(Collectors.joining("/"));
    }

    /** The hub gives a stranger 401 for a repository that is missing, so as not to reveal private ones. */
    private Failure refusal(int status, String what) {
        String detail = "%s did not give %s (status %s).".formatted(endpoint, what, status);
        return switch (status) {
            case 401, 404 ->
                new Failure(
                        ErrorCode.NOT_FOUND, detail, "Check the name and revision. A private model needs HF_TOKEN.");
            case 403 ->
                new Failure(Failure.codeOf(status), detail, "Set HF_TOKEN to that of an account with access to it.");
            default ->
                new Failure(
                        status == 429 || status >= 500 ? ErrorCode.UNAVAILABLE : ErrorCode.BAD_REQUEST,
                        detail,
                        "Try again later, or set HF_ENDPOINT to a mirror.");
        };
    }

    private Failure unreachable(String what, IOException failure) {
        return new Failure(
                ErrorCode.UNAVAILABLE,
                "%s could not be fetched from %s: %s.".formatted(what, endpoint, Failure.reasonOf(failure)),
                "Try again, set HTTPS_PROXY if you need a proxy, or set HF_ENDPOINT to a mirror.");
    }

    private Failure notAHub(String clause) {
        return new Failure(
                ErrorCode.BAD_REQUEST, "%s cannot be used: %s.".formatted(endpoint, clause), "Check HF_ENDPOINT.");
    }

    private static Failure damaged(File file) {
        return new Failure(
                ErrorCode.BAD_MODEL_FILES,
                "The download of '%s' has not the size or hash that the hub lists.".formatted(file.name()),
                "Try again, or use another mirror.");
    }

    static Failure noRoom(IOException failure) {
        return new Failure(
                ErrorCode.STORAGE_FAILED,
                "The temporary folder cannot take the download: %s.".formatted(Failure.reasonOf(failure)),
                "Make room, or choose another with PADDOCK_JAVA_OPTS=-Djava.io.tmpdir=FOLDER.");
    }
}

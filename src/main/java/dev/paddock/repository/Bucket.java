package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.springframework.util.DigestUtils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.retry.RetryMode;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Files in S3, each under its hash. A failure of the store is {@code UNAVAILABLE}. */
final class Bucket implements AutoCloseable {
    /** A part is held in memory, so that it can be signed and sent again. */
    static final int PART_BYTES = 16 << 20;

    private static final int MOST_PARTS = 10_000;

    private final StorageSettings.S3 settings;
    private final String name;
    private final String prefix;
    private final S3Client client;

    Bucket(StorageSettings.S3 settings) {
        this.settings = settings;
        this.name = settings.bucket();
        String folder = settings.prefix().replaceAll("^/+|/+$", "");
        this.prefix = (folder.isEmpty() ? "" : folder + "/") + "files/";
        try {
            this.client = clientFor(settings);
        } catch (SdkException | IllegalArgumentException unusable) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "The client for S3 cannot be made: %s.".formatted(reasonOf(unusable)),
                    "Set paddock.storage.s3.region, and check the other settings of S3.");
        }
    }

    /** Throws {@code BAD_SETTINGS} if the store turns this client away, and {@code UNAVAILABLE} if it is down. */
    void check() {
        try {
            client.listObjectsV2(list -> list.bucket(name).prefix(prefix).maxKeys(1));
        } catch (SdkException failure) {
            if (failure instanceof S3Exception reply && reply.statusCode() < 500 && !reply.isThrottlingException()) {
                throw new PaddockException(
                        ErrorCode.BAD_SETTINGS,
                        "The bucket '%s' cannot be listed: %s.".formatted(name, reasonOf(failure)),
                        "Make the bucket, and check paddock.storage.s3 and what its keys may do.");
            }
            throw unavailable(failure);
        }
    }

    boolean has(StoredFile file) {
        try {
            return client.headObject(head -> head.bucket(name).key(keyOf(file))).contentLength() == file.size();
        } catch (NoSuchKeyException absent) {
            return false;
        } catch (SdkException failure) {
            throw unavailable(failure);
        }
    }

    /** The object appears whole or not at all, and replaces any that is there. */
    void put(StoredFile file, Path content) throws IOException {
        int partBytes = (int) Math.max(PART_BYTES, file.size() / MOST_PARTS + 1);
        try (InputStream in = Files.newInputStream(content)) {
            if (file.size() > partBytes) {
                putInParts(keyOf(file), in, partBytes);
            } else {
                byte[] whole = in.readAllBytes();
                client.putObject(put -> put.bucket(name).key(keyOf(file)).contentMD5(md5(whole)), bodyOf(whole));
            }
        } catch (SdkException | UncheckedIOException failure) {
            throw unavailable(failure);
        }
    }

    /** Returns whether the object is there and has the file's hash. If not, what was written is worthless. */
    boolean get(StoredFile file, OutputStream to) {
        try (ResponseInputStream<GetObjectResponse> in =
                client.getObject(get -> get.bucket(name).key(keyOf(file)))) {
            StoredFile read = Hashes.copy(file.name(), in, to);
            Long promised = in.response().contentLength();
            if (promised != null && read.size() < promised) {
                // The JDK's client takes a closed connection for the end, and the object would pass for damaged.
                throw new IOException("The download was cut short");
            }
            return read.equals(file);
        } catch (NoSuchKeyException absent) {
            return false;
        } catch (SdkException | IOException | UncheckedIOException failure) {
            throw unavailable(failure);
        }
    }

    void delete(String sha256) {
        try {
            client.deleteObject(delete -> delete.bucket(name).key(prefix + sha256));
        } catch (SdkException failure) {
            if (!(failure instanceof NoSuchKeyException)) {
                throw unavailable(failure);
            }
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private static S3Client clientFor(StorageSettings.S3 settings) {
        S3ClientBuilder builder = S3Client.builder()
                .defaultsMode(DefaultsMode.STANDARD)
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(Duration.ofSeconds(3))
                        .socketTimeout(Duration.ofSeconds(20)))
                // The socket's timeout does not cover writing.
                .overrideConfiguration(
                        calls -> calls.retryStrategy(RetryMode.STANDARD).apiCallAttemptTimeout(Duration.ofMinutes(2)))
                // Many other stores take neither Amazon's chunks nor its newer checksums. All take Content-MD5.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false))
                .forcePathStyle(settings.pathStyle());
        if (!settings.endpoint().isBlank()) {
            builder.endpointOverride(URI.create(settings.endpoint())).region(Region.US_EAST_1);
        }
        if (!settings.region().isBlank()) {
            builder.region(Region.of(settings.region()));
        }
        if (!settings.accessKey().isBlank()) {
            // A secret that was made from a file often ends in a line break.
            builder.credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(
                    settings.accessKey().strip(), settings.secretKey().strip())));
        }
        return builder.build();
    }

    private void putInParts(String key, InputStream in, int partBytes) throws IOException {
        String upload = client.createMultipartUpload(
                        create -> create.bucket(name).key(key))
                .uploadId();
        try {
            List<CompletedPart> parts = new ArrayList<>();
            for (byte[] part = in.readNBytes(partBytes); part.length > 0; part = in.readNBytes(partBytes)) {
                int number = parts.size() + 1;
                String md5 = md5(part);
                String tag = client.uploadPart(
                                put -> put.bucket(name)
                                        .key(key)
                                        .uploadId(upload)
                                        .partNumber(number)
                                        .contentMD5(md5),
                                bodyOf(part))
                        .eTag();
                parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
            }
            client.completeMultipartUpload(
                    end -> end.bucket(name).key(key).uploadId(upload).multipartUpload(all -> all.parts(parts)));
        } catch (IOException | RuntimeException failure) {
            try {
                client.abortMultipartUpload(abort -> abort.bucket(name).key(key).uploadId(upload));
            } catch (SdkException stillDown) {
                failure.addSuppressed(stillDown);
            }
            throw failure;
        }
    }

    private String keyOf(StoredFile file) {
        return prefix + file.sha256();
    }

    private static RequestBody bodyOf(byte[] bytes) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(bytes), bytes.length, "application/octet-stream");
    }

    private static String md5(byte[] bytes) {
        return Base64.getEncoder().encodeToString(DigestUtils.md5Digest(bytes));
    }

    private PaddockException unavailable(Exception failure) {
        return new PaddockException(
                ErrorCode.UNAVAILABLE,
                "The store of files failed: %s.".formatted(reasonOf(failure)),
                "Try again once it is back.");
    }

    private String reasonOf(Exception failure) {
        return Secrets.reasonOf(failure, List.of(settings.secretKey(), settings.accessKey()));
    }
}

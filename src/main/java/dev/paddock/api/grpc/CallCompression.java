package dev.paddock.api.grpc;

import io.grpc.Codec;
import io.grpc.CompressorRegistry;
import io.grpc.DecompressorRegistry;
import io.grpc.Metadata;
import io.grpc.ServerBuilder;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Compresses a call's replies as its requests are. What a client accepts tells nothing: nearly all accept gzip unasked,
 * and compressing a tensor takes far longer than sending it.
 */
final class CallCompression implements ServerInterceptor {
    private static final Metadata.Key<String> ENCODING =
            Metadata.Key.of("grpc-encoding", Metadata.ASCII_STRING_MARSHALLER);

    /** Zlib's format, which gRPC's C core offers and grpc-java lacks. */
    static final Codec DEFLATE = new Codec() {
        @Override
        public String getMessageEncoding() {
            return "deflate";
        }

        @Override
        public OutputStream compress(OutputStream out) {
            return new DeflaterOutputStream(out);
        }

        @Override
        public InputStream decompress(InputStream in) {
            return new InflaterInputStream(in);
        }
    };

    private final CompressorRegistry compressors = CompressorRegistry.newEmptyInstance();

    private CallCompression() {
        compressors.register(Codec.Identity.NONE);
        compressors.register(new Codec.Gzip());
        compressors.register(DEFLATE);
    }

    static void addTo(ServerBuilder<?> server) {
        CallCompression compression = new CallCompression();
        server.compressorRegistry(compression.compressors)
                .decompressorRegistry(DecompressorRegistry.getDefaultInstance().with(DEFLATE, true))
                .intercept(compression);
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String encoding = headers.get(ENCODING);
        if (encoding != null && compressors.lookupCompressor(encoding) != null) {
            call.setCompression(encoding);
        }
        return next.startCall(call, headers);
    }
}

package dev.paddock.api;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.apache.coyote.Processor;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.net.NioChannel;
import org.apache.tomcat.util.net.NioEndpoint;
import org.apache.tomcat.util.net.NioEndpoint.NioSocketWrapper;
import org.apache.tomcat.util.net.SecureNioChannel;
import org.apache.tomcat.util.net.SocketBufferHandler;
import org.jspecify.annotations.Nullable;

/**
 * Tomcat's HTTP/1.1, dropping clients that trickle. Tomcat's own timeouts start again with every byte. The pace is
 * taken at the socket, as no filter sees headers arrive, or the rest of a refused body that Tomcat reads and discards.
 */
public final class PacedProtocol extends Http11NioProtocol {
    /** Tomcat makes it by name. */
    public PacedProtocol() {
        super(new Endpoint());
    }

    void demand(ClientPace pace) {
        ((Endpoint) getEndpoint()).pace = pace;
        setConnectionTimeout(Math.toIntExact(pace.patience().toMillis()));
        setKeepAliveTimeout(Math.toIntExact(pace.idle().toMillis()));
    }

    @Override
    protected Processor createProcessor() {
        return new WatchedProcessor(this);
    }

    private static final class Endpoint extends NioEndpoint {
        private volatile @Nullable ClientPace pace;

        @Override
        protected NioChannel createChannel(SocketBufferHandler buffers) {
            Lag lag = new Lag(Objects.requireNonNull(pace), System::nanoTime);
            return isSSLEnabled() ? new Secure(buffers, this, lag) : new Plain(buffers, lag);
        }
    }

    private static final class Plain extends NioChannel implements WatchedProcessor.Paced {
        private final Lag lag;

        Plain(SocketBufferHandler buffers, Lag lag) {
            super(buffers);
            this.lag = lag;
        }

        @Override
        public Lag lag() {
            return lag;
        }

        @Override
        public void reset(SocketChannel channel, NioSocketWrapper wrapper) throws IOException {
            super.reset(channel, wrapper);
            lag.reset();
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            return lag.received(super.read(target));
        }

        @Override
        public int write(ByteBuffer source) throws IOException {
            return source.hasRemaining() ? lag.sent(super.write(source)) : super.write(source);
        }
    }

    private static final class Secure extends SecureNioChannel implements WatchedProcessor.Paced {
        private final Lag lag;

        Secure(SocketBufferHandler buffers, NioEndpoint endpoint, Lag lag) {
            super(buffers, endpoint);
            this.lag = lag;
        }

        @Override
        public Lag lag() {
            return lag;
        }

        @Override
        public void reset(SocketChannel channel, NioSocketWrapper wrapper) throws IOException {
            super.reset(channel, wrapper);
            lag.reset();
        }

        @Override
        public int read(ByteBuffer target) throws IOException {
            return lag.received(super.read(target));
        }

        /** Tomcat also calls this with nothing, to flush, and from within itself with its encrypted buffer. */
        @Override
        @SuppressWarnings("ReferenceEquality")
        public int write(ByteBuffer source) throws IOException {
            return source.hasRemaining() && source != netOutBuffer
                    ? lag.sent(super.write(source))
                    : super.write(source);
        }
    }
}

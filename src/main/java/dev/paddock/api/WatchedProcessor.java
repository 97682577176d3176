package dev.paddock.api;

import dev.paddock.scheduler.Caller;
import java.io.IOException;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.SocketWrapperBase;

/** Lets a request that waits for its runs find out that its client has hung up, which the servlet API cannot tell. */
final class WatchedProcessor extends Http11Processor {
    /** A channel that holds its client to a pace. */
    interface Paced {
        Lag lag();
    }

    WatchedProcessor(AbstractHttp11Protocol<?> protocol) {
        super(protocol, protocol.getAdapter());
    }

    @Override
    @SuppressWarnings("try") // The caller is found through the thread.
    public SocketState service(SocketWrapperBase<?> socket) throws IOException {
        try (Caller caller = Caller.attend(() -> hasEnded(socket))) {
            return super.service(socket);
        }
    }

    /** Reads without waiting. The bytes of a pipelined request stay in the socket's buffer for their turn. */
    private static boolean hasEnded(SocketWrapperBase<?> socket) {
        if (socket.getSocket() instanceof Paced channel) {
            // It is the client that waits now.
            channel.lag().reset();
        }
        try {
            var unused = socket.isReadyForRead();
            return false;
        } catch (IOException ended) {
            return true;
        }
    }
}

package dev.paddock.api;

import dev.paddock.inference.InferenceService;
import dev.paddock.inference.Session;
import dev.paddock.inference.Urgency;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.MediaType;

/** Answers a request within one session: the whole reply is made before any of it is sent. */
final class SessionReply {
    /** Returns the reply's JSON, as plain maps, lists and values. */
    interface Work {
        Object answer(Session session) throws IOException;
    }

    private SessionReply() {}

    static void send(InferenceService inference, Urgency urgency, HttpServletResponse reply, Work work)
            throws IOException {
        try (Session session = inference.begin(urgency)) {
            Object body;
            try {
                body = work.answer(session);
            } catch (IOException | RuntimeException failure) {
                session.failed(failure);
                throw failure;
            }
            session.succeeded();
            reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
            Json.MAPPER.writeValue(reply.getOutputStream(), body);
        }
    }
}

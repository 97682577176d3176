package dev.paddock.metrics;

import dev.paddock.error.ErrorCode;
import dev.paddock.inference.VersionListener;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.RunListener;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.exporter.otlp.http.trace.OtlpHttpSpanExporter;
import io.opentelemetry.sdk.resources.Resource;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.BatchSpanProcessor;
import io.opentelemetry.sdk.trace.samplers.Sampler;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** OpenTelemetry traces. While they are off, no class of the SDK is loaded and a request pays one comparison. */
public final class Traces implements AutoCloseable {
    public static final Traces OFF = new Traces(null, () -> {});

    private final @Nullable Tracer tracer;
    private final Runnable flush;

    private Traces(@Nullable Tracer tracer, Runnable flush) {
        this.tracer = tracer;
        this.flush = flush;
    }

    /** Spans leave in batches, from a bounded queue, so a slow or absent collector costs spans and not requests. */
    public static Traces sentTo(String endpoint, Map<String, String> headers, double sample) {
        var exporter = OtlpHttpSpanExporter.builder().setEndpoint(endpoint);
        headers.forEach(exporter::addHeader);
        SdkTracerProvider provider = SdkTracerProvider.builder()
                .setResource(Resource.getDefault().toBuilder()
                        .put("service.name", "paddock")
                        .build())
                .setSampler(Sampler.parentBased(Sampler.traceIdRatioBased(sample)))
                .addSpanProcessor(BatchSpanProcessor.builder(exporter.build()).build())
                .build();
        return new Traces(provider.get("dev.paddock"), provider::close);
    }

    @Override
    public void close() {
        flush.run();
    }

    /** A request's span, or null if it is not to be traced. */
    @Nullable
    Span begin(String name, Requests.Headers headers) {
        if (tracer == null) {
            return null;
        }
        Context caller = W3CTraceContextPropagator.getInstance().extract(Context.root(), headers, new HeaderGetter());
        Span span = tracer.spanBuilder(name)
                .setParent(caller)
                .setSpanKind(SpanKind.SERVER)
                .startSpan();
        return span.isRecording() ? span : null;
    }

    /** Adds spans to the trace of the calling thread's request, if it has one. */
    VersionListener follow(VersionListener listener, StoredVersion version) {
        if (tracer == null || !Span.current().isRecording()) {
            return listener;
        }
        Attributes about = Attributes.builder()
                .put("paddock.model", version.model())
                .put("paddock.version", version.number())
                .build();
        Span.current().setAllAttributes(about);
        return new Followed(listener, listener, tracer, Context.current(), about);
    }

    /** Spans are made after the fact, from the times that the scheduler reports. */
    private record Followed(VersionListener version, RunListener runs, Tracer tracer, Context request, Attributes about)
            implements VersionListener {
        @Override
        public void ran(long queuedNanos, long computeNanos) {
            runs.ran(queuedNanos, computeNanos);
            Instant end = Instant.now();
            Instant started = end.minusNanos(computeNanos);
            span("queue", started.minusNanos(queuedNanos), started);
            span("compute", started, end);
        }

        @Override
        public void batchRan(int requests, long rows, long computeNanos) {
            runs.batchRan(requests, rows, computeNanos);
        }

        @Override
        public void queueChanged(int change) {
            runs.queueChanged(change);
        }

        @Override
        public RunListener on(String device) {
            Attributes placed = about.toBuilder().put("paddock.device", device).build();
            return new Followed(version, version.on(device), tracer, request, placed);
        }

        @Override
        public void answered(long totalNanos) {
            version.answered(totalNanos);
        }

        @Override
        public void failed(ErrorCode code) {
            version.failed(code);
            Span.fromContext(request).setAttribute("error.type", code.name());
        }

        private void span(String name, Instant start, Instant end) {
            tracer.spanBuilder(name)
                    .setParent(request)
                    .setAllAttributes(about)
                    .setStartTimestamp(start)
                    .startSpan()
                    .end(end);
        }
    }

    private static final class HeaderGetter implements TextMapGetter<Requests.Headers> {
        @Override
        @SuppressWarnings("deprecation") // Deprecated, but still abstract.
        public Iterable<String> keys(Requests.Headers headers) {
            return W3CTraceContextPropagator.getInstance().fields();
        }

        @Override
        public @Nullable String get(Requests.@Nullable Headers headers, String name) {
            return headers == null ? null : headers.get(name);
        }
    }
}

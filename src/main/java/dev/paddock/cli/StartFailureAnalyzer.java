package dev.paddock.cli;

import dev.paddock.error.PaddockException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Has Spring print a coded error's cause and remedy when it stops the start, in place of a stack trace. */
final class StartFailureAnalyzer extends AbstractFailureAnalyzer<PaddockException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, PaddockException cause) {
        return new FailureAnalysis(cause.detail(), cause.remedy(), cause);
    }
}

package dev.paddock.cli;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** What tends the JVM itself. The {@code serve} command adds it, as its server has a process to itself. */
@Configuration(proxyBeanMethods = false)
@Import(RehearsalWiring.class)
final class ProcessWiring {
    @Bean
    HeapTrimmer heapTrimmer() {
        return HeapTrimmer.start();
    }
}

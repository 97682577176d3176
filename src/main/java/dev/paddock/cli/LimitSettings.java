package dev.paddock.cli;

import dev.paddock.api.ApiLimits;
import dev.paddock.api.ClientPace;
import dev.paddock.error.Limit;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** The {@code paddock.limits.*} settings. */
record LimitSettings(
        DataSize uploadSize,
        int uploadFiles,
        DataSize unpackedSize,
        int archiveEntries,
        int archiveDepth,
        DataSize programSize,
        int programOperators,
        int programDepth,
        DataSize tensorSize,
        DataSize foldingSize,
        @DurationUnit(ChronoUnit.SECONDS) Duration foldingTime,
        DataSize requestSize,
        int queueLength,
        DataSize queueSize,
        DataSize runMemory,
        @DurationUnit(ChronoUnit.SECONDS) Duration timeout,
        @DurationUnit(ChronoUnit.SECONDS) Duration idleTimeout,
        @DurationUnit(ChronoUnit.SECONDS) Duration clientTimeout,
        DataSize slowestTransfer,
        @DurationUnit(ChronoUnit.SECONDS) Duration bodyTimeout) {
    LimitSettings {
        require(uploadSize.toBytes() > 0, "upload-size must be above 0");
        require(uploadFiles > 0, "upload-files must be above 0");
        require(
                requestSize.toBytes() > 0 && requestSize.toMegabytes() < 2048,
                "request-size must be above 0 and below 2GB");
        require(queueLength > 0, "queue-length must be above 0");
        require(queueSize.toBytes() > 0, "queue-size must be above 0");
        require(slowestTransfer.toBytes() > 0, "slowest-transfer must be above 0");
        require(
                timeout.compareTo(Duration.ZERO) > 0 && timeout.toDays() < 365,
                "timeout must be above 0 and below a year");
        requireUpToADay(foldingTime, "folding-time");
        requireUpToADay(idleTimeout, "idle-timeout");
        requireUpToADay(clientTimeout, "client-timeout");
        requireUpToADay(bodyTimeout, "body-timeout");
    }

    /** The engine checks these itself, and refuses them by the same names. */
    Map<Limit, Long> ofEngine() {
        return new EnumMap<>(Map.of(
                Limit.UNPACKED_SIZE, unpackedSize.toBytes(),
                Limit.ARCHIVE_ENTRIES, (long) archiveEntries,
                Limit.ARCHIVE_DEPTH, (long) archiveDepth,
                Limit.PROGRAM_SIZE, programSize.toBytes(),
                Limit.PROGRAM_OPERATORS, (long) programOperators,
                Limit.PROGRAM_DEPTH, (long) programDepth,
                Limit.TENSOR_SIZE, tensorSize.toBytes(),
                Limit.FOLDING_SIZE, foldingSize.toBytes(),
                Limit.FOLDING_TIME, foldingTime.toMillis(),
                Limit.RUN_MEMORY, runMemory.toBytes()));
    }

    /**
     * A waiting request holds a thread, so with fewer threads than places, probes would hang and no queue would refuse.
     * The devices' queues have three times the length, and sessions and loads one each.
     */
    int httpThreads() {
        return (int) Math.min(Integer.MAX_VALUE, 5L * queueLength + 256);
    }

    ApiLimits ofApi() {
        return new ApiLimits(requestSize.toBytes(), uploadSize.toBytes(), uploadFiles, bodyTimeout);
    }

    ClientPace ofClients() {
        return new ClientPace(idleTimeout, clientTimeout, slowestTransfer.toBytes());
    }

    private static void requireUpToADay(Duration time, String name) {
        require(
                time.compareTo(Duration.ofMillis(1)) >= 0 && time.compareTo(Duration.ofDays(1)) <= 0,
                name + " must be from 1ms to 1d");
    }

    private static void require(boolean holds, String rule) {
        if (!holds) {
            throw new IllegalArgumentException("paddock.limits." + rule);
        }
    }
}

package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LagTest {
    private long seconds;
    private final Lag lag =
            new Lag(new ClientPace(Duration.ofMinutes(2), Duration.ofSeconds(10), 1000), () -> seconds * 1_000_000_000);

    @Test
    void aFastStartDoesNotPayForATrickle() throws IOException {
        lag.received(1 << 30);
        receiveEachSecond(500, 20);
        assertThatThrownBy(() -> receiveEachSecond(500, 1)).isInstanceOf(SocketTimeoutException.class);
    }

    @Test
    void aClientAtThePaceMayGoOnForEver() throws IOException {
        receiveEachSecond(1000, 10_000);
        assertThat(lag.received(1)).isEqualTo(1);
    }

    @Test
    void neitherIdlingNorTheServersOwnTimeCounts() throws IOException {
        for (int request = 0; request < 3; request++) {
            lag.received(0);
            seconds += 100;
            lag.received(10);
            seconds += 100;
            lag.received(10);
            receiveEachSecond(1, 9);
            seconds += 100;
            assertThat(lag.sent(10)).isEqualTo(10);
        }
    }

    @Test
    void aReplyMustBeReadAtThePaceToo() throws IOException {
        lag.received(10);
        lag.sent(0);
        seconds += 9;
        lag.sent(1000);
        lag.sent(0);
        seconds += 9;
        assertThatThrownBy(() -> lag.sent(1000)).isInstanceOf(SocketTimeoutException.class);
    }

    private void receiveEachSecond(int bytes, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            lag.received(0);
            seconds++;
            lag.received(bytes);
        }
    }
}

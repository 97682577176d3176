package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.device.Deadline;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkspacesTest {
    private static final int FLOATS = 1 << 18;

    /** The budget has room for six runs at once, so one whose memory was dropped and not refunded would push out the rest. */
    @Test
    void onlyAFewStayIdleAndTheOthersAreRefunded() {
        try (Team team = new Team(1)) {
            Workspaces workspaces = new Workspaces(team, 6L * FLOATS * Float.BYTES);
            List<Workspaces.Loan> before = runAtOnce(workspaces, 5);

            for (int round = 0; round < 5; round++) {
                List<Workspaces.Loan> now = runAtOnce(workspaces, 5);
                assertThat(now.stream().filter(before::contains)).hasSize(3);
                before = now;
            }
            workspaces.dropIdle();
        }
    }

    private static List<Workspaces.Loan> runAtOnce(Workspaces workspaces, int runs) {
        Deque<Workspaces.Loan> open = new ArrayDeque<>();
        for (int run = 0; run < runs; run++) {
            open.push(workspaces.acquire(0, Deadline.NONE));
            open.getFirst().workspace.take(float.class, FLOATS);
        }
        List<Workspaces.Loan> loans = new ArrayList<>(open);
        loans.forEach(workspaces::release);
        return loans;
    }
}

package dev.paddock.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private final MemoryBudget budget = new MemoryBudget(() -> 100);

    @Test
    void whatOthersHoldIsWorthRetryingAndWhatCannotFitIsNot() {
        Reservation first = budget.reserve();
        Reservation second = budget.reserve();
        first.ensure(60);
        first.ensure(50);
        second.admit();
        second.grow(40);

        assertThatThrownBy(() -> second.grow(1)).hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
        assertThatThrownBy(() -> second.grow(61)).hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE);
        assertThatThrownBy(() -> second.grow(Long.MAX_VALUE)).hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE);
        assertThat(budget.used()).isEqualTo(100);
        first.close();
        second.grow(60);
        assertThat(second.bytes()).isEqualTo(100);
    }

    @Test
    void newRequestsLeaveRoomForTheOutputsOfThoseBeforeThem() {
        Reservation first = budget.reserve();
        first.grow(50);
        first.admit();
        Reservation second = budget.reserve();
        second.grow(25);

        assertThatThrownBy(() -> second.grow(1)).hasFieldOrPropertyWithValue("code", ErrorCode.OVERLOADED);
        first.grow(25);
        assertThat(budget.used()).isEqualTo(100);
    }

    @Test
    void largeAndSmallRequestsDoNotShutEachOtherOut() {
        MemoryBudget ample = new MemoryBudget(() -> 1000);
        ample.reserve().grow(2);
        ample.reserve().grow(960);
        ample.reserve().grow(2);
        assertThat(ample.used()).isEqualTo(964);
    }

    @Test
    void nothingOutlivesClosing() {
        Reservation memory = budget.reserve();
        memory.grow(30);
        memory.shrink(50);
        assertThat(budget.used()).isZero();
        memory.force(500);
        memory.close();
        memory.close();
        memory.grow(10);
        memory.force(10);
        memory.shrink(10);
        assertThat(budget.used()).isZero();
    }

    @Test
    void aWindowNarrowsToOneRunWhenMemoryIsShort() {
        RunWindow window = new RunWindow(budget.reserve(), budget);
        Deadline passed = Deadline.after(Duration.ZERO);
        window.enter(60, passed);
        assertThatThrownBy(() -> window.enter(60, passed))
                .hasFieldOrPropertyWithValue("code", ErrorCode.DEADLINE_EXCEEDED);
        window.leave(60);
        window.enter(160, passed);
        assertThat(budget.used()).isEqualTo(160);
    }
}

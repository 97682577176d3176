package dev.paddock.scheduler;

/** How many requests may wait for one version on one device, and how many bytes their inputs may hold together. */
public record QueueLimits(int requests, long bytes) {
    /** Less urgent work leaves half the places for the rest. */
    public int placesFor(Priority priority) {
        return priority == Priority.LOW ? requests / 2 : requests;
    }
}

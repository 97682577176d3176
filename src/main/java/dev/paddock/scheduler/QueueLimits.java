package dev.paddock.scheduler;

/** How many requests may wait for a worker, and how many bytes their inputs may hold together. */
public record QueueLimits(int requests, long bytes) {}

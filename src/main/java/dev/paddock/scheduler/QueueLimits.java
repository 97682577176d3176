package dev.paddock.scheduler;

/** How many requests may wait for one version on one device, and how many bytes their inputs may hold together. */
public record QueueLimits(int requests, long bytes) {}

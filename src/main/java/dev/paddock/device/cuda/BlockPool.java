package dev.paddock.device.cuda;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The device memory of one stream's runs. A block may be handed out again as soon as its last reader is queued, because
 * the stream keeps their order.
 */
final class BlockPool {
    /** An allocation, and how many values lie in it. */
    static final class Block {
        final long address;
        final long bytes;
        int holders;

        Block(long address, long bytes) {
            this.address = address;
            this.bytes = bytes;
        }
    }

    private static final int SIZES_PER_DOUBLING = 4;

    private final DeviceMemory memory;
    private final NavigableMap<Long, Deque<Block>> free = new TreeMap<>();
    private final Set<Block> taken = new LinkedHashSet<>();

    BlockPool(DeviceMemory memory) {
        this.memory = memory;
    }

    /** A block with one holder, or null if there is no room. */
    @Nullable
    Block take(long bytes) {
        // Rounded up, so that a stream of new shapes soon finds all that it needs here.
        long unit = Math.max(1, Long.highestOneBit(bytes) / SIZES_PER_DOUBLING);
        long size = (bytes + unit - 1) / unit * unit;
        Block block = reuse(size);
        if (block == null) {
            long address = memory.allocate(size);
            if (address == 0) {
                return null;
            }
            block = new Block(address, size);
        }
        block.holders = 1;
        taken.add(block);
        return block;
    }

    private @Nullable Block reuse(long size) {
        for (Deque<Block> blocks : free.subMap(size, 2 * size).values()) {
            if (!blocks.isEmpty()) {
                return blocks.pop();
            }
        }
        return null;
    }

    /** Blocks of other owners, such as weights, are not counted. */
    void retain(Block block) {
        if (taken.contains(block)) {
            block.holders++;
        }
    }

    void release(Block block) {
        if (taken.contains(block) && --block.holders == 0) {
            taken.remove(block);
            shelve(block);
        }
    }

    void releaseAll() {
        taken.forEach(this::shelve);
        taken.clear();
    }

    private void shelve(Block block) {
        free.computeIfAbsent(block.bytes, size -> new ArrayDeque<>()).push(block);
    }

    /** Gives the free blocks back to the device. The stream must be idle. */
    void trim() {
        free.values().forEach(blocks -> blocks.forEach(block -> memory.free(block.address)));
        free.clear();
    }
}

package dev.paddock.kernel;

import java.util.random.RandomGenerator;

/** The 64-bit Mersenne Twister, which Paddle draws from, so that a program with a seed gives the numbers that it did. */
final class Twister implements RandomGenerator {
    private static final int WORDS = 312;
    private static final long LOW_BITS = (1L << 31) - 1;

    private final long[] state = new long[WORDS];
    private int next;

    Twister(long seed) {
        state[0] = seed;
        for (int i = 1; i < WORDS; i++) {
            state[i] = 6364136223846793005L * (state[i - 1] ^ (state[i - 1] >>> 62)) + i;
        }
    }

    @Override
    public long nextLong() {
        int following = (next + 1) % WORDS;
        long joined = (state[next] & ~LOW_BITS) | (state[following] & LOW_BITS);
        long word = state[(next + WORDS / 2) % WORDS] ^ (joined >>> 1) ^ (-(joined & 1) & 0xB5026F5AA96619E9L);
        state[next] = word;
        next = following;
        word ^= (word >>> 29) & 0x5555555555555555L;
        word ^= (word << 17) & 0x71D67FFFEDA60000L;
        word ^= (word << 37) & 0xFFF7EEE000000000L;
        return word ^ (word >>> 43);
    }
}

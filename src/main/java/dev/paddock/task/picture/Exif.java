package dev.paddock.task.picture;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import javax.imageio.plugins.tiff.BaselineTIFFTagSet;
import javax.imageio.plugins.tiff.TIFFTag;

/** Finds the orientation that a camera recorded. Metadata that is damaged counts as none, as it does in viewers. */
final class Exif {
    private static final int UPRIGHT = 1;

    private Exif() {}

    static int ofPng(byte[] file) {
        ByteBuffer chunks = ByteBuffer.wrap(file);
        for (long at = 8; at + 12 <= file.length; at += 12 + Integer.toUnsignedLong(chunks.getInt((int) at))) {
            if (has(file, (int) at + 4, "eXIf")) {
                return orientation(file, (int) at + 8, chunks.getInt((int) at));
            }
        }
        return UPRIGHT;
    }

    static int ofWebp(byte[] file) {
        ByteBuffer chunks = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        for (long at = 12; at + 8 <= file.length; ) {
            int length = chunks.getInt((int) at + 4);
            if (has(file, (int) at, "EXIF")) {
                return orientation(file, (int) at + 8, length);
            }
            at += 8 + Integer.toUnsignedLong(length) + (length & 1);
        }
        return UPRIGHT;
    }

    /** From the first directory of the TIFF structure at {@code start}. */
    static int orientation(byte[] file, int start, int length) {
        int prefix = has(file, start, "Exif\0\0") ? 6 : 0;
        try {
            ByteBuffer tiff =
                    ByteBuffer.wrap(file, start + prefix, length - prefix).slice();
            tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            int directory = tiff.getInt(4);
            for (int entry = 0; entry < tiff.getChar(directory); entry++) {
                int at = directory + 2 + 12 * entry;
                if (tiff.getChar(at) == BaselineTIFFTagSet.TAG_ORIENTATION) {
                    return tiff.getChar(at + 2) == TIFFTag.TIFF_LONG ? tiff.getInt(at + 8) : tiff.getChar(at + 8);
                }
            }
            return UPRIGHT;
        } catch (IndexOutOfBoundsException damaged) {
            return UPRIGHT;
        }
    }

    static boolean has(byte[] file, int at, String text) {
        byte[] wanted = text.getBytes(StandardCharsets.ISO_8859_1);
        return at + wanted.length <= file.length
                && Arrays.equals(file, at, at + wanted.length, wanted, 0, wanted.length);
    }
}

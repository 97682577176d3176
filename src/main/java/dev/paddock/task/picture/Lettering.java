package dev.paddock.task.picture;

import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.fontbox.ttf.OTFParser;
import org.apache.fontbox.ttf.OpenTypeFont;
import org.apache.fontbox.ttf.TTFParser;
import org.apache.fontbox.ttf.TrueTypeCollection;
import org.apache.fontbox.ttf.TrueTypeFont;
import org.apache.fontbox.util.autodetect.FontFileFinder;
import org.apache.pdfbox.io.RandomAccessReadBuffer;
import org.apache.pdfbox.io.RandomAccessReadBufferedFile;
import org.jspecify.annotations.Nullable;

/**
 * The outlines of text, read from font files in Java, since AWT's text fails where FreeType or fontconfig is missing.
 * Latin, Greek and Cyrillic come from the font in PDFBox's jar, and Chinese from the system's if it has one. Any other
 * character is a box.
 */
final class Lettering {
    private static final String BUNDLED = "/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf";
    private static final Pattern WIDE_FONTS = Pattern.compile(
            "(?i)(NotoSans(CJK|SC)|SourceHanSans|wqy-|DroidSansFallback|msyh|simhei|PingFang|Arial Unicode).*");
    private static final int MAX_CHARACTERS = 200;

    private static @Nullable TrueTypeFont latin;
    private static @Nullable List<TrueTypeFont> wide;

    private Lettering() {}

    /** One unit high, with its baseline starting at the origin. FontBox's fonts are not for two threads at once. */
    static synchronized Shape outline(String text) {
        Path2D line = new Path2D.Double();
        double x = 0;
        try {
            for (int character : text.codePoints().limit(MAX_CHARACTERS).toArray()) {
                TrueTypeFont font = fontFor(character);
                int glyph = font.getUnicodeCmapLookup().getGlyphId(character);
                double scale = 1.0 / font.getUnitsPerEm();
                line.append(path(font, glyph).getPathIterator(new AffineTransform(scale, 0, 0, -scale, x, 0)), false);
                x += font.getAdvanceWidth(glyph) * scale;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line;
    }

    private static Shape path(TrueTypeFont font, int glyph) throws IOException {
        if (font instanceof OpenTypeFont open && open.isPostScript()) {
            return open.getCFF().getFont().getType2CharString(glyph).getPath();
        }
        var data = font.getGlyph().getGlyph(glyph);
        return data == null ? new Path2D.Double() : data.getPath();
    }

    private static TrueTypeFont fontFor(int character) throws IOException {
        if (latin == null) {
            try (InputStream in = Objects.requireNonNull(RandomAccessReadBuffer.class.getResourceAsStream(BUNDLED))) {
                latin = new TTFParser().parse(new RandomAccessReadBuffer(in));
            }
        }
        if (latin.getUnicodeCmapLookup().getGlyphId(character) == 0) {
            if (wide == null) {
                wide = findWide();
            }
            for (TrueTypeFont font : wide) {
                if (font.getUnicodeCmapLookup().getGlyphId(character) != 0) {
                    return font;
                }
            }
        }
        return latin;
    }

    /** At most one, which stays open. */
    private static List<TrueTypeFont> findWide() {
        return new FontFileFinder()
                .find().stream()
                        .map(File::new)
                        .filter(file -> WIDE_FONTS.matcher(file.getName()).matches())
                        .sorted(Comparator.comparing(
                                        (File file) -> !file.getName().contains("Regular"))
                                .thenComparing(File::getName))
                        .flatMap(file -> open(file).stream())
                        .limit(1)
                        .toList();
    }

    private static Optional<TrueTypeFont> open(File file) {
        List<TrueTypeFont> fonts = new ArrayList<>();
        try {
            if (file.getName().toLowerCase(Locale.ROOT).endsWith("c")) {
                new TrueTypeCollection(file).processAllFonts(fonts::add);
            } else {
                fonts.add(new OTFParser().parse(new RandomAccessReadBufferedFile(file)));
            }
            return fonts.stream().findFirst();
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }
}

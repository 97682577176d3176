package dev.paddock.task.document;

import dev.paddock.task.document.Document.Allowance;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pdfbox.contentstream.operator.Operator;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.font.PDFont;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.font.PDVectorFont;
import org.apache.pdfbox.pdmodel.graphics.form.PDFormXObject;
import org.apache.pdfbox.pdmodel.graphics.form.PDTransparencyGroup;
import org.apache.pdfbox.pdmodel.graphics.image.PDImage;
import org.apache.pdfbox.pdmodel.graphics.state.RenderingMode;
import org.apache.pdfbox.rendering.PageDrawer;
import org.apache.pdfbox.rendering.PageDrawerParameters;
import org.apache.pdfbox.util.Matrix;
import org.apache.pdfbox.util.Vector;

/** Fails where PDFBox would log an image or a character that it cannot draw, and leave its place empty. */
final class StrictDrawer extends PageDrawer {
    /** The operators that draw an image, a form or text, or choose a font. */
    private static final Set<String> ESSENTIAL = Set.of("Do", "BI", "Tf", "Tj", "TJ", "'", "\"");
    /** PDFBox skips forms that are nested any deeper. */
    private static final int DEEPEST_FORM = 50;

    private final PdfStreams streams;
    private final Allowance allowance;
    private final Map<PDFont, Set<Integer>> drawable = new HashMap<>();

    StrictDrawer(PageDrawerParameters parameters, PdfStreams streams, Allowance allowance) throws IOException {
        super(parameters);
        this.streams = streams;
        this.allowance = allowance;
    }

    @Override
    protected void processOperator(Operator operator, List<COSBase> operands) throws IOException {
        allowance.checkDeadline();
        if (getLevel() >= DEEPEST_FORM) {
            throw new IOException("its forms draw each other without end");
        }
        super.processOperator(operator, operands);
    }

    @Override
    protected void operatorException(Operator operator, List<COSBase> operands, IOException failure)
            throws IOException {
        if (ESSENTIAL.contains(operator.getName())) {
            throw failure;
        }
        super.operatorException(operator, operands, failure);
    }

    @Override
    public void drawImage(PDImage image) throws IOException {
        streams.checkImage(image);
        // Enlarged without it, a scan's letters become stairs.
        image.setInterpolate(true);
        super.drawImage(image);
    }

    @Override
    public void showForm(PDFormXObject form) throws IOException {
        streams.checkContents(form.getCOSObject());
        super.showForm(form);
    }

    @Override
    public void showTransparencyGroup(PDTransparencyGroup group) throws IOException {
        streams.checkContents(group.getCOSObject());
        super.showTransparencyGroup(group);
    }

    @Override
    protected void showText(byte[] text) throws IOException {
        if (text.length > 0 && isVisible() && getGraphicsState().getTextState().getFont() == null) {
            throw new IOException("it has text in a font that is missing from the file");
        }
        super.showText(text);
    }

    @Override
    protected void showFontGlyph(Matrix place, PDFont font, int code, Vector advance) throws IOException {
        if (!isVisible()) {
            return;
        }
        if (drawable.computeIfAbsent(font, unused -> new HashSet<>()).add(code)) {
            requireGlyph(font, code);
        }
        super.showFontGlyph(place, font, code, advance);
    }

    /** Scanners hide their own reading behind a scan, often in a font with no shapes. */
    private boolean isVisible() {
        return getGraphicsState().getTextState().getRenderingMode() != RenderingMode.NEITHER;
    }

    private static void requireGlyph(PDFont font, int code) throws IOException {
        PDVectorFont shapes = (PDVectorFont) font;
        shapes.getNormalizedPath(code); // Throws if the glyph is damaged.
        if (font.isEmbedded() && !font.isDamaged()) {
            return;
        }
        String character = font.toUnicode(code);
        // Such codes number the glyphs of the absent font, and would pick other letters from one that stands in.
        boolean unnamed = font instanceof PDType0Font composite
                && (character == null
                        || (composite.getCMapUCS2() == null
                                && !font.getCOSObject().containsKey(COSName.TO_UNICODE)));
        boolean blank = character == null ? code <= ' ' : character.matches("[\\p{Z}\\p{C}]*");
        if (unnamed || !(blank || shapes.hasGlyph(code))) {
            throw new IOException("its font %s is %s, and no font on the server can stand in for it"
                    .formatted(font.getName(), font.isDamaged() ? "damaged" : "not embedded"));
        }
    }
}

package dev.paddock.task.picture;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.Shape;
import java.awt.geom.AffineTransform;
import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;

/** Draws on a copy of a picture. It needs no display and no fonts of the system's. Colours are 0xRRGGBB. */
public final class Canvas {
    private final Picture picture;
    private final Graphics2D graphics;
    private final double textHeight;

    public Canvas(Picture background) {
        this.picture = new Picture(
                background.width(), background.height(), background.rgb().clone());
        this.graphics = Encoder.imageOver(picture).createGraphics();
        this.textHeight = Math.max(11, Math.sqrt((double) picture.width() * picture.height()) / 40);
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setStroke(new BasicStroke((float) (textHeight / 7)));
    }

    /** A colour for each class, far from those of its neighbours. */
    public static int colourOf(int index) {
        return Color.HSBtoRGB((float) (index * 0.618034 % 1), 0.8f, 0.85f) & 0xffffff;
    }

    /** A closed line through corners, whose x and y come by turns. */
    public void outline(int colour, double... corners) {
        Path2D path = new Path2D.Double();
        path.moveTo(corners[0], corners[1]);
        for (int i = 2; i < corners.length; i += 2) {
            path.lineTo(corners[i], corners[i + 1]);
        }
        path.closePath();
        graphics.setColor(new Color(colour));
        graphics.draw(path);
    }

    /** The height of a {@link #label}, which grows with the picture. */
    public double labelHeight() {
        return textHeight * 1.3;
    }

    /** Text on a patch of colour whose bottom left is at (x, y), moved as far as it must be to stay in the picture. */
    public void label(int colour, String text, double x, double y) {
        Shape letters = Lettering.outline(text);
        double width = (letters.getBounds2D().getMaxX() + 0.4) * textHeight;
        double left = Math.max(0, Math.min(x, picture.width() - width));
        double top = Math.max(0, Math.min(y, picture.height()) - labelHeight());
        Color patch = new Color(colour);
        graphics.setColor(patch);
        graphics.fill(new Rectangle2D.Double(left, top, width, labelHeight()));
        boolean light = 3 * patch.getRed() + 6 * patch.getGreen() + patch.getBlue() > 1400;
        graphics.setColor(light ? Color.BLACK : Color.WHITE);
        AffineTransform place =
                new AffineTransform(textHeight, 0, 0, textHeight, left + textHeight / 5, top + textHeight);
        graphics.fill(place.createTransformedShape(letters));
    }

    /** Text stretched over a quadrilateral: x and y by turns, clockwise from its top left. */
    public void write(int colour, String text, double... corners) {
        Shape letters = Lettering.outline(text);
        double length = Math.max(0.5, letters.getBounds2D().getMaxX());
        AffineTransform place = new AffineTransform(
                (corners[2] - corners[0]) / length,
                (corners[3] - corners[1]) / length,
                (corners[6] - corners[0]) / 1.2,
                (corners[7] - corners[1]) / 1.2,
                corners[0],
                corners[1]);
        place.translate(0, 0.95);
        graphics.setColor(new Color(colour));
        graphics.fill(place.createTransformedShape(letters));
    }

    /** Mixes a colour into one pixel; an opacity of 256 replaces it. */
    public void tint(int pixel, int colour, int opacity) {
        byte[] rgb = picture.rgb();
        for (int channel = 0; channel < 3; channel++) {
            int level = rgb[pixel * 3 + channel] & 255;
            int wanted = (colour >> (16 - 8 * channel)) & 255;
            rgb[pixel * 3 + channel] = (byte) (level + (((wanted - level) * opacity) >> 8));
        }
    }

    /** Ends the drawing. */
    public Picture finish() {
        graphics.dispose();
        return picture;
    }
}

package dev.paddock.api;

import dev.paddock.inference.OcrRequest;
import dev.paddock.inference.Pages;
import dev.paddock.inference.Session;
import dev.paddock.repository.StoredPipeline;
import dev.paddock.task.ocr.OcrPage;
import dev.paddock.task.ocr.Role;
import dev.paddock.task.picture.Format;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The fields and the result of PaddleX's {@code /ocr}. */
final class PaddleXOcr {
    private static final Map<String, String> OPTIONS = Map.of(
            "useDocOrientationClassify", Role.PAGE_ORIENTATION.key(),
            "useDocUnwarping", Role.UNWARPING.key(),
            "useTextlineOrientation", Role.ORIENTATION.key(),
            "textDetLimitSideLen", "limit_side_len",
            "textDetLimitType", "limit_type",
            "textDetThresh", "thresh",
            "textDetBoxThresh", "box_thresh",
            "textDetUnclipRatio", "unclip_ratio",
            "textRecScoreThresh", "score_thresh",
            "returnWordBox", OcrRequest.WORD_BOXES);
    static final List<String> FIELDS = Stream.concat(
                    Stream.of("fileType"), OPTIONS.keySet().stream().sorted())
            .toList();

    /** PaddleX's server shrinks the pictures that it returns to this. */
    private static final double LONGEST_SIDE = 2000;
    /** The page, the outlined one, and two of double width. */
    private static final int DRAWING_COPIES = 6;

    private final PaddleXRequest request;
    private final OcrRequest ocr;
    private final Pages pages;
    private final List<Map<String, Object>> sizes = new ArrayList<>();

    PaddleXOcr(PaddleXRequest request, Session session, StoredPipeline pipeline, Pages pages) {
        this.request = request;
        this.ocr = new OcrRequest(session, pipeline, request.options(OPTIONS));
        this.pages = pages;
    }

    Map<String, Object> result() {
        boolean pdf = Format.of(request.file().bytes()) == Format.PDF;
        if (request.field("fileType")
                .filter(type -> !type.toString().equals(pdf ? "0" : "1"))
                .isPresent()) {
            throw request.cannotBe("fileType", pdf ? "0, since the file is a PDF" : "1, since the file is not a PDF");
        }
        List<Map<String, Object>> results = pages.map(
                List.of(request.file()), request.visualize() ? DRAWING_COPIES : 1, page -> answer(page.picture()));
        Map<String, Object> info = new LinkedHashMap<>(
                pdf || sizes.size() > 1 ? Map.of("numPages", sizes.size(), "pages", sizes) : sizes.get(0));
        info.put("type", pdf ? "pdf" : sizes.size() > 1 ? "tiff" : "image");
        return Map.of("ocrResults", results, "dataInfo", info);
    }

    private Map<String, Object> answer(Picture given) {
        sizes.add(Map.of("width", given.width(), "height", given.height()));
        OcrPage read = ocr.read(given);
        Map<String, Object> result = new LinkedHashMap<>();
        result.put("prunedResult", pruned(read));
        if (request.visualize()) {
            result.put("ocrImage", encode(read.besideItsText()));
            if (preprocesses()) {
                result.put("docPreprocessingImage", encode(read.picture()));
            }
            result.put("inputImage", encode(given));
        }
        return result;
    }

    private Map<String, Object> pruned(OcrPage read) {
        Map<String, Object> pruned = new LinkedHashMap<>();
        pruned.put(
                "model_settings",
                Map.of("use_doc_preprocessor", preprocesses(), "use_textline_orientation", ocr.uses(Role.ORIENTATION)));
        if (preprocesses()) {
            Map<String, Object> settings = Map.of(
                    "use_doc_orientation_classify", ocr.uses(Role.PAGE_ORIENTATION),
                    "use_doc_unwarping", ocr.uses(Role.UNWARPING));
            pruned.put(
                    "doc_preprocessor_res",
                    Map.of("model_settings", settings, "angle", read.angle().orElse(-1)));
        }
        Map<String, Object> lines = read.fields();
        pruned.put("text_det_params", ocr.parameters().detection().fields());
        pruned.put("text_type", "general");
        pruned.put("text_rec_score_thresh", ocr.parameters().scoreThreshold());
        pruned.put("return_word_box", lines.containsKey("text_word"));
        pruned.putAll(lines);
        return pruned;
    }

    private boolean preprocesses() {
        return ocr.uses(Role.PAGE_ORIENTATION) || ocr.uses(Role.UNWARPING);
    }

    private byte[] encode(Picture picture) {
        double scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width(), picture.height()));
        int width = (int) Math.max(1, Math.round(picture.width() * scale));
        int height = (int) Math.max(1, Math.round(picture.height() * scale));
        return pages.encode(Resize.to(picture, width, height, Interpolation.AREA));
    }
}

package dev.paddock.task.text;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import dev.paddock.task.Options;
import dev.paddock.task.TextTask.Text;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TextFiles;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/** Turns a text or a pair into a model's inputs: {@code [CLS] first [SEP] second [SEP]}, cut to a length. */
final class TextEncoder {
    private static final int DEFAULT_LENGTH = 512;
    private static final int LONGEST = 1 << 16;
    private static final Pattern OTHER_TOKENIZERS = Pattern.compile("(?i).*(ErnieM|ErnieTiny|ErnieCtm|Japanese).*");

    private enum Feed {
        IDS,
        SEGMENTS,
        MASK,
        POSITIONS
    }

    /** @param tokens how many there are before any padding */
    record Encoded(Map<String, Tensor> inputs, int tokens, boolean truncated) {}

    private final WordPiece pieces;
    private final List<TensorSpec> inputs;
    private final int start;
    private final int separator;
    private final int padding;
    /** -1 if the model takes any length. */
    private final int fixedLength;

    private final int longest;
    private final int defaultLength;

    TextEncoder(ModelConfig config, List<TensorSpec> inputs) {
        SourceFile vocabulary = config.companion("vocab.txt")
                .orElseThrow(() -> ModelConfig.misfit("The model came with no vocab.txt."));
        Section settings = json(config, "tokenizer_config.json");
        if (OTHER_TOKENIZERS.matcher(settings.text("tokenizer_class", "")).matches()
                || config.companions().stream()
                        .anyMatch(file -> file.name().matches("(?i).*(spm|piece)[^/]*\\.model"))) {
            throw ModelConfig.misfit("The model's tokenizer is not plain WordPiece, which is the only one supported.");
        }
        this.pieces = new WordPiece(TextFiles.lines(vocabulary), settings);
        if (!json(config, "added_tokens.json").keys().stream().allMatch(pieces::has)) {
            throw ModelConfig.misfit("The tokens that added_tokens.json adds to the vocabulary are not supported.");
        }
        this.inputs = inputs;
        this.start = pieces.idOf("[CLS]");
        this.separator = pieces.idOf("[SEP]");
        TensorSpec ids = inputs.stream()
                .filter(input -> feedOf(input) == Feed.IDS)
                .reduce((first, other) -> first)
                .orElseThrow(() -> ModelConfig.misfit("The model has no input 'input_ids'."));
        this.fixedLength = ids.shape().get(1).intValue();
        this.padding = fixedLength < 0 ? 0 : pieces.idOf("[PAD]");
        double stated = settings.number("model_max_length", DEFAULT_LENGTH);
        int positions = json(config, "config.json")
                .integer("max_position_embeddings", stated > LONGEST ? DEFAULT_LENGTH : (int) stated);
        this.longest = fixedLength >= 0 ? fixedLength : Math.min(positions, LONGEST);
        int preferred = json(config, "sentence_bert_config.json")
                .integer("max_seq_length", settings.has("model_max_length") ? (int) stated : longest);
        this.defaultLength = Math.min(longest, preferred);
        if (defaultLength < 3) {
            throw ModelConfig.misfit(
                    "The model takes %s tokens, which leaves no room for a text.".formatted(defaultLength));
        }
    }

    /** Empty if the model came without the file. */
    static Section json(ModelConfig config, String file) {
        return config.companion(file).map(TextFiles::json).orElseGet(() -> Section.empty(file));
    }

    int lengthFor(Options options) {
        return options.integer("max_length", defaultLength, 3, longest);
    }

    /** A pair loses tokens from the end of the longer text, and from the second when they are equal. */
    Encoded encode(Text text, int length) {
        boolean pair = text.second() != null;
        List<Integer> first = pieces.encode(text.first(), length);
        List<Integer> second = pieces.encode(Objects.requireNonNullElse(text.second(), ""), length);
        int room = length - (pair ? 3 : 2);
        int ofSecond = Math.min(second.size(), Math.max(room / 2, room - first.size()));
        int ofFirst = Math.min(first.size(), room - ofSecond);
        List<Integer> ids = new ArrayList<>(List.of(start));
        ids.addAll(first.subList(0, ofFirst));
        ids.add(separator);
        if (pair) {
            ids.addAll(second.subList(0, ofSecond));
            ids.add(separator);
        }
        Map<String, Tensor> tensors = new HashMap<>();
        inputs.forEach(input -> tensors.put(input.name(), tensor(input, ids, ofFirst + 2)));
        return new Encoded(tensors, ids.size(), first.size() + second.size() > room);
    }

    private Tensor tensor(TensorSpec input, List<Integer> ids, int secondStart) {
        int length = Math.max(fixedLength, ids.size());
        Tensor tensor = Tensor.zeros(
                input.dtype(), input.shape().size() == 2 ? new int[] {1, length} : new int[] {1, length, 1});
        Feed feed = feedOf(input);
        for (int i = 0; i < length; i++) {
            boolean real = i < ids.size();
            tensor.setLong(
                    i,
                    switch (feed) {
                        case IDS -> real ? ids.get(i) : padding;
                        case SEGMENTS -> real && i >= secondStart ? 1 : 0;
                        case MASK -> real ? 1 : 0;
                        case POSITIONS -> real ? i : 0;
                    });
        }
        return tensor;
    }

    private static Feed feedOf(TensorSpec input) {
        List<Long> shape = input.shape();
        if (shape.size() != 2 && (shape.size() != 3 || shape.get(2) != 1)) {
            throw ModelConfig.misfit("The input '%s' is %s, not [texts, tokens].".formatted(input.name(), shape));
        }
        return switch (input.name()) {
            case "input_ids", "src_ids" -> Feed.IDS;
            case "token_type_ids", "segment_ids", "sent_ids" -> Feed.SEGMENTS;
            case "attention_mask", "input_mask" -> Feed.MASK;
            case "position_ids", "pos_ids" -> Feed.POSITIONS;
            default ->
                throw new PaddockException(
                        ErrorCode.UNSUPPORTED_TASK,
                        "It is not known what a text gives the input '%s'.".formatted(input.name()),
                        "With the 'inputs' setting, serve it as input_ids, token_type_ids, attention_mask or position_ids.");
        };
    }
}

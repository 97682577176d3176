package dev.paddock.task.text;

import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The tokenizer of BERT and ERNIE, as PaddleNLP has it: unlike the original, it also splits words at symbols. */
final class WordPiece {
    private static final int LONGEST_WORD = 100;
    private static final Pattern SPECIAL = Pattern.compile("\\[(?:UNK|SEP|PAD|CLS|MASK)]");

    /** Letters and numbers that PaddleNLP counts among the symbols. */
    private static final String ALSO_SYMBOLS = "²ºµØŋƱ〇";

    private static final int[][] IDEOGRAPHS = {
        {0x3400, 0x4dbf}, {0x4e00, 0x9fff}, {0xf900, 0xfaff}, {0x20000, 0x2a6df}, {0x2a700, 0x2ceaf}, {0x2f800, 0x2fa1f}
    };

    private final Map<String, Integer> ids = new HashMap<>();
    private final boolean lowerCase;
    private final boolean stripAccents;
    private final boolean splitIdeographs;
    private final int unknown;

    /** @param settings the contents of {@code tokenizer_config.json} */
    WordPiece(List<String> vocabulary, Section settings) {
        for (int id = 0; id < vocabulary.size(); id++) {
            ids.put(vocabulary.get(id), id);
        }
        this.lowerCase = settings.flag("do_lower_case", true);
        this.stripAccents = settings.flag("strip_accents", lowerCase);
        this.splitIdeographs = settings.flag("tokenize_chinese_chars", true);
        this.unknown = idOf("[UNK]");
    }

    boolean has(String token) {
        return ids.containsKey(token);
    }

    int idOf(String special) {
        Integer id = ids.get(special);
        if (id == null) {
            throw ModelConfig.misfit(
                    "The vocab.txt has no line %s, so it is not BERT's or ERNIE's.".formatted(special));
        }
        return id;
    }

    /** The ids of the text's first tokens: all of them, or more than {@code enough}. */
    List<Integer> encode(String text, int enough) {
        List<Integer> tokens = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        Matcher special = SPECIAL.matcher(text);
        for (int at = 0; at < text.length() && tokens.size() <= enough; ) {
            int character = text.codePointAt(at);
            if (character == '[' && special.region(at, text.length()).lookingAt()) {
                flush(word, tokens, enough);
                tokens.add(ids.getOrDefault(special.group(), unknown));
                at = special.end();
                continue;
            }
            at += Character.charCount(character);
            if (isSpace(character)) {
                flush(word, tokens, enough);
                continue;
            }
            if (isDropped(character)) {
                continue;
            }
            if (splitIdeographs && isIdeograph(character)) {
                flush(word, tokens, enough);
                flush(word.appendCodePoint(character), tokens, enough);
            } else if (lowerCase) {
                // A character at a time, so that a final sigma is an ordinary one, as in PaddleNLP.
                word.append(Character.toString(character).toLowerCase(Locale.ROOT));
            } else {
                word.appendCodePoint(character);
            }
        }
        flush(word, tokens, enough);
        return tokens;
    }

    /** Splits what lay between spaces at its punctuation, and empties it. */
    private void flush(StringBuilder word, List<Integer> tokens, int enough) {
        String text = stripAccents ? withoutAccents(word) : word.toString();
        word.setLength(0);
        int start = 0;
        for (int at = 0; at < text.length() && tokens.size() <= enough; ) {
            int next = text.offsetByCodePoints(at, 1);
            if (standsAlone(text.codePointAt(at))) {
                addPieces(text.substring(start, at), tokens);
                addPieces(text.substring(at, next), tokens);
                start = next;
            }
            at = next;
        }
        addPieces(text.substring(start), tokens);
    }

    /** Decomposes a character at a time: ordering a long run of marks takes quadratic time, and they go anyway. */
    private static String withoutAccents(StringBuilder word) {
        StringBuilder bare = new StringBuilder();
        word.codePoints()
                .flatMap(character -> character < 0x80
                        ? IntStream.of(character)
                        : Normalizer.normalize(Character.toString(character), Normalizer.Form.NFD)
                                .codePoints())
                .filter(character -> Character.getType(character) != Character.NON_SPACING_MARK)
                .forEach(bare::appendCodePoint);
        return bare.toString();
    }

    /** The longest piece first. A word with any part that the vocabulary lacks is unknown as a whole. */
    private void addPieces(String word, List<Integer> tokens) {
        int before = tokens.size();
        boolean known = word.codePointCount(0, word.length()) <= LONGEST_WORD;
        for (int start = 0; known && start < word.length(); ) {
            int end = word.length();
            Integer id = null;
            while (end > start && (id = ids.get((start > 0 ? "##" : "") + word.substring(start, end))) == null) {
                end--;
            }
            known = id != null;
            tokens.add(id == null ? unknown : id);
            start = end;
        }
        if (!known) {
            tokens.subList(before, tokens.size()).clear();
            tokens.add(unknown);
        }
    }

    private static boolean isSpace(int character) {
        return character == '\t' || character == '\n' || character == '\r' || Character.isSpaceChar(character);
    }

    private static boolean isDropped(int character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.PRIVATE_USE,
                    Character.UNASSIGNED -> true;
            default -> character == 0xfffd;
        };
    }

    private static boolean isIdeograph(int character) {
        for (int[] range : IDEOGRAPHS) {
            if (character >= range[0] && character <= range[1]) {
                return true;
            }
        }
        return false;
    }

    private static boolean standsAlone(int character) {
        return switch (Character.getType(character)) {
            case Character.CONNECTOR_PUNCTUATION,
                    Character.DASH_PUNCTUATION,
                    Character.START_PUNCTUATION,
                    Character.END_PUNCTUATION,
                    Character.INITIAL_QUOTE_PUNCTUATION,
                    Character.FINAL_QUOTE_PUNCTUATION,
                    Character.OTHER_PUNCTUATION,
                    Character.MATH_SYMBOL,
                    Character.CURRENCY_SYMBOL,
                    Character.MODIFIER_SYMBOL,
                    Character.OTHER_SYMBOL -> true;
            default -> ALSO_SYMBOLS.indexOf(character) >= 0;
        };
    }
}

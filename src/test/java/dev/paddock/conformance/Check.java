package dev.paddock.conformance;

import dev.paddock.engine.Engine;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.file.PathUtils;

/** Runs conformance cases in this process, and prints what failed. */
public final class Check {
    private static final String USAGE = """
            Usage: Check [--on NAME] [--op NAME] [--trace] PATH...
              PATH       a case's folder, or a folder of them
              --on NAME  the device, such as cuda; by default, cpu
              --op NAME  only cases whose program holds this operator
              --trace    print the whole stack of each failure""";

    /** For a load or a kernel that does not notice its deadline. */
    private static final Duration CASE_TIMEOUT = Examiner.RUN_TIMEOUT.multipliedBy(4);

    private static final int TOP_FRAMES = 5;
    private static final int LONGEST_LINE = 400;

    private final Examiner examiner;
    private final boolean trace;
    private final Map<String, Integer> total = new TreeMap<>();
    private final Map<String, Integer> passed = new TreeMap<>();
    private final Map<String, Integer> unsupported = new TreeMap<>();

    private Check(Examiner examiner, boolean trace) {
        this.examiner = examiner;
        this.trace = trace;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        List<Path> folders = new ArrayList<>();
        String operator = "";
        String device = "cpu";
        boolean trace = false;
        for (int i = 0; i < args.length; i++) {
            if (args[i].equals("--op") && i + 1 < args.length) {
                operator = args[++i];
            } else if (args[i].equals("--on") && i + 1 < args.length) {
                device = args[++i];
            } else if (args[i].equals("--trace")) {
                trace = true;
            } else if (Files.isDirectory(Path.of(args[i]))) {
                folders.addAll(Case.foldersUnder(Path.of(args[i])));
            } else {
                System.err.printf("'%s' is neither an option nor a folder.%n%s%n", args[i], USAGE);
                System.exit(2);
            }
        }
        if (folders.isEmpty()) {
            System.err.printf("No cases were found.%n%s%n", USAGE);
            System.exit(2);
        }
        System.exit(allPass(folders, device, operator, trace) ? 0 : 1);
    }

    private static boolean allPass(List<Path> folders, String device, String operator, boolean trace)
            throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("paddock-check");
        try (Engine engine = Engine.builder().scratchFolder(scratch).build()) {
            Check check = new Check(new Examiner(engine, scratch, device), trace);
            for (Path folder : folders) {
                Case subject = new Case(folder);
                if (operator.isEmpty()
                        || Case.strings(subject.facts().path("ops")).contains(operator)) {
                    check.run(folder, subject);
                }
            }
            return check.summarise();
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    private void run(Path folder, Case subject) throws InterruptedException {
        Optional<Throwable> failure = failureOf(subject);
        total.merge(Case.suiteOf(folder), 1, Integer::sum);
        passed.merge(Case.suiteOf(folder), failure.isEmpty() ? 1 : 0, Integer::sum);
        failure.ifPresent(fault -> report(Case.nameOf(folder), subject, fault));
    }

    private Optional<Throwable> failureOf(Case subject) throws InterruptedException {
        FutureTask<Case> task = new FutureTask<>(() -> {
            examiner.examine(subject);
            return subject;
        });
        Thread worker = new Thread(task, "case");
        worker.setDaemon(true);
        worker.start();
        try {
            task.get(CASE_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            return Optional.empty();
        } catch (ExecutionException failure) {
            return Optional.of(Optional.ofNullable(failure.getCause()).orElse(failure));
        } catch (TimeoutException late) {
            Exception stuck = new TimeoutException("still running after " + CASE_TIMEOUT.toSeconds() + " s");
            stuck.setStackTrace(worker.getStackTrace());
            worker.interrupt();
            return Optional.of(stuck);
        }
    }

    private void report(String name, Case subject, Throwable failure) {
        String text = failure instanceof AssertionError ? String.valueOf(failure.getMessage()) : failure.toString();
        String line = text.replaceAll("\\s+", " ");
        System.out.println("FAIL " + name + ": " + line.substring(0, Math.min(line.length(), LONGEST_LINE)));
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            root = cause;
        }
        if (failure.getCause() instanceof PaddockException refusal
                && refusal.code() == ErrorCode.UNSUPPORTED_OPERATOR) {
            tally(subject, refusal);
        }
        if (trace) {
            failure.printStackTrace(System.out);
        } else if (isCrash(root)) {
            System.out.println("    " + root);
            Arrays.stream(root.getStackTrace())
                    .limit(TOP_FRAMES)
                    .forEach(frame -> System.out.println("      at " + frame));
        }
    }

    private static boolean isCrash(Throwable root) {
        if (root instanceof PaddockException fault) {
            return fault.code() == ErrorCode.INTERNAL;
        }
        StackTraceElement[] frames = root.getStackTrace();
        return frames.length == 0 || !frames[0].getClassName().equals(Examiner.class.getName());
    }

    /** Counts those of the case's operators that the refusal names. */
    private void tally(Case subject, PaddockException refusal) {
        for (String operator : Case.strings(subject.facts().path("ops"))) {
            if (Pattern.compile("\\b" + Pattern.quote(operator) + "\\b")
                    .matcher(refusal.detail())
                    .find()) {
                unsupported.merge(operator, 1, Integer::sum);
            }
        }
    }

    private boolean summarise() {
        if (!unsupported.isEmpty()) {
            System.out.println(unsupported.entrySet().stream()
                    .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                    .map(entry -> entry.getKey() + " " + entry.getValue())
                    .collect(Collectors.joining(", ", "Unsupported, with counts of cases: ", "")));
        }
        total.forEach((suite, count) -> System.out.printf("%s: %s of %s%n", suite, passed.get(suite), count));
        int passes = sum(passed);
        System.out.printf("%s passed, %s failed%n", passes, sum(total) - passes);
        return passes > 0 && passes == sum(total);
    }

    private static int sum(Map<String, Integer> counts) {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }
}

package dev.paddock.cli;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.error.PaddockException;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Times a model on this machine, with no server. */
@Command(name = "bench", description = "Times a model, and says which operators take the time.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class BenchCommand implements Runnable {
    private static final int MOST_THREADS = 1024;

    @Spec
    private CommandSpec command;

    @Mixin
    private ModelOptions model;

    @ArgGroup
    private Feeds feeds = new Feeds();

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "COUNT",
            description = "How many threads share a run, as 1,2,4. The default is every CPU.")
    private List<Integer> threads = List.of(Runtime.getRuntime().availableProcessors());

    @Option(
            names = "--warm-up",
            paramLabel = "SECONDS",
            description = "How long to run before timing. The default is 5.")
    private double warmUpSeconds = 5;

    @Option(names = "--time", paramLabel = "SECONDS", description = "How long to time. The default is 5.")
    private double seconds = 5;

    @Option(names = "--top", paramLabel = "COUNT", description = "How many operators to list. The default is 15.")
    private int top = 15;

    @Option(names = "--json", description = "Print JSON, with every operator.")
    private boolean json;

    @Override
    public void run() {
        if (threads.stream().anyMatch(count -> count < 1 || count > MOST_THREADS)) {
            throw new ParameterException(
                    command.commandLine(), "--threads must be from 1 to %s.".formatted(MOST_THREADS));
        }
        if (!(warmUpSeconds >= 0 && seconds >= 0 && Double.isFinite(warmUpSeconds + seconds)) || top < 0) {
            throw new ParameterException(command.commandLine(), "--warm-up, --time and --top must be 0 or more.");
        }
        Settings settings = model.settings();
        List<Benchmark> results =
                threads.stream().map(count -> measure(count, settings)).toList();
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            Outlets.printJson(BenchReport.json(results), out);
        } else {
            BenchReport.print(results, top, out);
        }
        Outlets.flush(out);
    }

    private Benchmark measure(int count, Settings settings) {
        try (Engine engine = Engine.builder().threads(count).build();
                Model loaded = engine.load(model.path(), settings)) {
            Feeds.Call given = feeds.read(loaded, model.flags());
            Feeds.Call call = new Feeds.Call(MadeUpInputs.complete(loaded.inputs(), given.inputs()), given.options());
            tryOnce(loaded, call, given);
            if (warmUpSeconds > 0) {
                engine.warmUp();
            }
            return Benchmark.measure(loaded, count, call, warmUpSeconds, seconds);
        }
    }

    private static void tryOnce(Model loaded, Feeds.Call call, Feeds.Call given) {
        try {
            loaded.run(call.inputs(), call.options());
        } catch (PaddockException refusal) {
            if (call.inputs().size() == given.inputs().size()) {
                throw refusal;
            }
            throw new PaddockException(
                    refusal.code(),
                    "With made-up inputs %s: %s".formatted(call.inputs(), refusal.detail()),
                    "Choose their shapes with --shape, or give real inputs with --feed or --request.",
                    refusal);
        }
    }
}

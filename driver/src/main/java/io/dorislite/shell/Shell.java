package io.dorislite.shell;

import static java.util.Objects.requireNonNull;

import io.dorislite.engine.PlannerWarmUp;
import io.dorislite.jdbc.DorisLiteDriver;
import io.dorislite.meta.DatabaseUrl;
import io.dorislite.remote.ServeCommand;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jline.terminal.Terminal;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The jar's entry point. Its status is 0 on success, 1 if a statement fails and 2 for wrong arguments. */
@Command(
        name = "java -jar doris-lite.jar",
        description = "Runs SQL on a doris-lite database. Without -c or -f, statements come from standard input.",
        sortOptions = false,
        sortSynopsis = false,
        footerHeading = "Other commands, each with its own --help:%n",
        footer = {
            "  serve DIR          Serves a database over HTTP.",
            "  inspect FILE       Prints the layout of a .seg file."
        })
public final class Shell implements Callable<Integer> {
    private static final int FAILED = 1;

    @Parameters(
            arity = "0..1",
            paramLabel = "DIR or URL",
            description = "The database; by default a private one in memory.")
    String database = DatabaseUrl.PREFIX + "mem:";

    @ArgGroup(multiplicity = "0..*")
    List<Source> sources = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "How results are printed: table (the default), csv, raw_csv or json.")
    Format format = Format.TABLE;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this text.")
    boolean help;

    static final class Source {
        @Option(names = "-c", paramLabel = "SQL", description = "Statements to run.")
        String sql = "";

        @Option(names = "-f", paramLabel = "FILE", description = "A UTF-8 file of statements to run.")
        @Nullable
        Path file;
    }

    private final InputStream in;
    private final Writer out;
    private final PrintWriter err;
    private final BooleanSupplier interactive;

    private Shell(InputStream in, Writer out, PrintWriter err, BooleanSupplier interactive) {
        this.in = in;
        this.out = out;
        this.err = err;
        this.interactive = interactive;
    }

    public static void main(String[] args) {
        // Parsing the command line takes long enough to be worth overlapping.
        PlannerWarmUp.start();
        // Not System.out, which would hide a full disk or a closed pipe.
        Writer out = new BufferedWriter(
                new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), StandardCharsets.UTF_8));
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        System.exit(run(args, System.in, out, err, Terminals::isInteractive));
    }

    static int run(String[] args, InputStream in, Writer out, PrintWriter err, BooleanSupplier interactive) {
        Object command = switch (args.length == 0 ? "" : args[0]) {
            case "serve" -> new ServeCommand();
            case "inspect" -> new Inspect(out, err);
            default -> new Shell(in, out, err, interactive);
        };
        return new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setTrimQuotes(false)
                .setOut(new PrintWriter(out))
                .setErr(err)
                .execute(command instanceof Shell ? args : Arrays.copyOfRange(args, 1, args.length));
    }

    @Override
    public Integer call() {
        for (Source source : sources) {
            if (source.file != null && (!Files.isReadable(source.file) || Files.isDirectory(source.file))) {
                err.println("ERROR: There is no readable file at '" + source.file.toAbsolutePath() + "'");
                return FAILED;
            }
        }
        String given = database.startsWith("jdbc:") ? database : DatabaseUrl.PREFIX + database;
        boolean isInteractive = sources.isEmpty() && interactive.getAsBoolean();
        // The progress bar needs a second connection, so an unnamed (private) database in memory is given a name.
        String url = isInteractive ? given.replaceFirst("^(" + DatabaseUrl.PREFIX + "mem:)(?=;|$)", "$1shell") : given;
        try (Connection connection = connect(url)) {
            if (connection == null) {
                err.println("ERROR: The URL must start with " + DatabaseUrl.PREFIX);
                return CommandLine.ExitCode.USAGE;
            }
            return (isInteractive
                            ? runInteractively(connection, url)
                            : runSources(new ScriptRunner(connection, format, out, err)))
                    ? 0
                    : FAILED;
        } catch (SQLException e) {
            err.println(ScriptRunner.describe(e, ""));
        } catch (CharacterCodingException e) {
            err.println("ERROR: The statements are not valid UTF-8");
        } catch (IOException e) {
            err.println("ERROR: " + e.getMessage());
        }
        return FAILED;
    }

    /** The shell's user sees for themselves that a statement is slow, so none is logged unless the URL asks for that. */
    private static @Nullable Connection connect(String url) throws SQLException {
        Properties defaults = new Properties();
        if (!url.matches("(?is)" + DatabaseUrl.PREFIX + "https?:.*")) {
            defaults.put("slow_query_millis", "0");
        }
        return new DorisLiteDriver().connect(url, defaults);
    }

    private boolean runInteractively(Connection connection, String url) throws IOException, SQLException {
        try (Terminal terminal = Terminals.open();
                Connection observer = requireNonNull(new DorisLiteDriver().connect(url, new Properties()));
                ProgressMonitor progressMonitor = new ProgressMonitor(connection, observer, terminal.writer())) {
            return new InteractiveShell(connection, progressMonitor, terminal, format, Terminals.history()).run();
        }
    }

    private boolean runSources(ScriptRunner runner) throws IOException {
        if (sources.isEmpty()) {
            Reader input = new InputStreamReader(in, StandardCharsets.UTF_8.newDecoder());
            return runner.run(input, "standard input");
        }
        for (Source source : sources) {
            try (Reader script =
                    source.file == null ? new StringReader(source.sql) : Files.newBufferedReader(source.file)) {
                if (!runner.run(script, source.file == null ? "-c" : source.file.toString())) {
                    return false;
                }
            }
        }
        return true;
    }
}

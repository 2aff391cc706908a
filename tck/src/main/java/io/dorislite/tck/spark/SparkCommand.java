package io.dorislite.tck.spark;

import io.dorislite.shell.Shell;
import io.dorislite.tck.engine.Jvm;
import io.dorislite.tck.engine.Options;
import io.dorislite.tck.engine.Scratch;
import io.dorislite.tck.s3.TestStore;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a server, and then {@link SparkChecks} in a JVM that has Spark's libraries, which this one must not have. */
public final class SparkCommand {
    static final String PASSWORD = "secret";
    private static final String LIBRARIES = "SPARK4_CLASSPATH";
    private static final String LISTENING = "Listening at ";
    private static final int LOG_LINES_SHOWN = 60;

    private SparkCommand() {}

    static Options options(List<String> words) {
        return new Options(words, "full", "master", "only", "queries", "rounds", "scale", "seed", "work");
    }

    static boolean isFull(Options options) {
        return Boolean.parseBoolean(options.text("full", "false"));
    }

    static Path work(Options options) {
        return Path.of(options.text("work", "tck/target/benchmark")).toAbsolutePath();
    }

    /** The small sizes do not repay the optimising compiler. */
    static List<String> jvmOptions(Options options) {
        return isFull(options) ? List.of() : List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    }

    /** Tells whether all the checks passed. */
    public static boolean run(List<String> words) throws IOException, InterruptedException {
        Options options = options(words);
        String libraries = System.getenv(LIBRARIES);
        if (libraries == null) {
            throw new IllegalArgumentException("This needs Spark's libraries; run it under .ci/with-spark");
        }
        String own = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(Collectors.joining(File.pathSeparator));
        try (Scratch scratch = Scratch.create()) {
            Process server = java(
                            options,
                            own,
                            Shell.class,
                            scratch,
                            List.of(
                                    "serve",
                                    scratch.path().resolve("db").toString(),
                                    "--port",
                                    "0",
                                    "--s3",
                                    "--files",
                                    Files.createDirectories(work(options)).toString()))
                    .redirectErrorStream(true)
                    .start();
            try {
                String url = server.inputReader(StandardCharsets.UTF_8)
                        .lines()
                        .peek(System.out::println)
                        .filter(line -> line.startsWith(LISTENING))
                        .findFirst()
                        .orElseThrow(() -> new IOException("The server did not start"))
                        .substring(LISTENING.length());
                List<String> arguments = new ArrayList<>(List.of(url, Long.toString(server.pid())));
                arguments.addAll(words);
                arguments.addAll(List.of("--work", work(options).toString()));
                return runChecks(
                        java(options, libraries + File.pathSeparator + own, SparkChecks.class, scratch, arguments),
                        scratch.path());
            } finally {
                server.destroyForcibly().waitFor();
            }
        }
    }

    private static boolean runChecks(ProcessBuilder command, Path home) throws IOException, InterruptedException {
        // Spark starts its executors only from a folder that looks like an installation.
        Files.createDirectory(home.resolve("jars"));
        Files.createFile(home.resolve("RELEASE"));
        Path log = home.resolve("spark.log");
        Process checks = command.redirectError(log.toFile()).start();
        try {
            checks.inputReader(StandardCharsets.UTF_8).lines().forEach(System.out::println);
            if (checks.waitFor() == 0) {
                return true;
            }
        } finally {
            checks.descendants().forEach(ProcessHandle::destroyForcibly);
            checks.destroyForcibly().waitFor();
        }
        List<String> lines = Files.readAllLines(log, StandardCharsets.ISO_8859_1);
        lines.stream().skip(Math.max(0, lines.size() - LOG_LINES_SHOWN)).forEach(System.out::println);
        return false;
    }

    private static ProcessBuilder java(
            Options options, String classPath, Class<?> main, Scratch scratch, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(Jvm.launcher(), "-Xmx3g", "-cp", classPath));
        command.addAll(jvmOptions(options));
        Stream.of("java.lang.invoke", "java.nio", "sun.nio.ch", "sun.util.calendar")
                .forEach(opened -> command.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
        command.add(main.getName());
        command.addAll(arguments);
        ProcessBuilder process =
                new ProcessBuilder(command).directory(scratch.path().toFile());
        process.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        process.environment()
                .putAll(Map.of(
                        "DORIS_LITE_PASSWORD",
                        PASSWORD,
                        "SPARK_HOME",
                        scratch.path().toString(),
                        "SPARK_SCALA_VERSION",
                        "2.13",
                        "SPARK_LOCAL_IP",
                        "127.0.0.1",
                        "AWS_ACCESS_KEY_ID",
                        TestStore.ACCESS_KEY,
                        "AWS_SECRET_ACCESS_KEY",
                        TestStore.SECRET_KEY,
                        "AWS_EC2_METADATA_DISABLED",
                        "true"));
        return process;
    }
}

package io.dorislite;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the packaged jar, as users get it. */
class JarIT {
    private static final Path JAR = Path.of("target", "doris-lite.jar").toAbsolutePath();
    private static final String LICENSES = "META-INF/licenses/";

    @TempDir
    Path directory;

    private record Exit(int status, String out, String err) {}

    @Test
    void shellKeepsDataBetweenRunsAndPrintsNothingElse() throws Exception {
        Files.writeString(directory.resolve("in.csv"), "city,n\nZürich,1\nOslo,2\nZürich,4\n");
        Files.writeString(directory.resolve("load.sql"), """
                CREATE TABLE plain (city VARCHAR(20), n INT);
                CREATE TABLE packed (city VARCHAR(20), n INT) PROPERTIES ("compression" = "zstd");
                CREATE MATERIALIZED VIEW by_city AS SELECT city, sum(n) FROM plain GROUP BY city;
                COPY plain FROM 'in.csv';
                COPY plain TO 'out.parquet';
                COPY packed FROM 'out.parquet';
                """);
        assertThat(java("-jar", JAR.toString(), "db", "-f", "load.sql")).isEqualTo(new Exit(0, "", ""));
        assertThat(java(
                        "-jar",
                        JAR.toString(),
                        "db",
                        "--format",
                        "csv",
                        "-c",
                        "SELECT city, sum(n) AS n FROM plain GROUP BY city ORDER BY 1",
                        "-c",
                        "SELECT count(*) AS n FROM plain a JOIN packed b ON a.city = b.city WHERE b.n > 1"))
                .isEqualTo(new Exit(0, "city,n\nOslo,2\nZürich,5\nn\n3\n", ""));
        Exit failed = java("-jar", JAR.toString(), "db", "-c", "SELECT * FROM plian");
        assertThat(failed.status).isEqualTo(1);
        assertThat(failed.err).contains("42S02", "plian").hasLineCount(1);
    }

    @Test
    void theReadmesExampleFindsThisDriverAndNoOther() throws Exception {
        String example = Files.readString(Path.of("..", "README.md")).replaceFirst("(?s).*?```java(.*?)```.*", "$1");
        Path sample = Path.of("examples", "data", "flights.csv.gz");
        Files.createDirectories(directory.resolve(sample).getParent());
        Files.copy(Path.of("..").resolve(sample), directory.resolve(sample));
        Files.writeString(directory.resolve("Main.java"), """
                import java.sql.*;
                class Main {
                    public static void main(String[] args) throws Exception {
                        %s
                        DriverManager.drivers().forEach(driver -> System.out.println(driver.getClass().getName()));
                        System.out.println(DriverManager.getConnection("jdbc:doris-lite:mem:").getMetaData().getDriverVersion());
                    }
                }
                """.formatted(example));
        Exit exit = java("--enable-native-access=ALL-UNNAMED", "-cp", JAR.toString(), "Main.java");
        assertThat(exit.err).isEmpty();
        assertThat(exit.out)
                .containsPattern("^([A-Z]{3} [0-9.]+\\R){5}io.dorislite.jdbc.DorisLiteDriver")
                .doesNotContain("0.0.0")
                .hasLineCount(7);
    }

    @Test
    void noEntryCanClashWithAnotherJars() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
                    .filteredOn(name ->
                            !name.matches("(io/dorislite/|META-INF/(isolated/|licenses/|services/io.dorislite.)).*"))
                    .containsExactlyInAnyOrder(
                            "META-INF/MANIFEST.MF",
                            "META-INF/spring.factories",
                            "META-INF/services/java.sql.Driver",
                            "META-INF/services/liquibase.database.Database",
                            "META-INF/services/liquibase.datatype.LiquibaseDataType",
                            "META-INF/services/liquibase.lockservice.LockService",
                            "META-INF/services/liquibase.snapshot.SnapshotGenerator",
                            "META-INF/services/liquibase.sqlgenerator.SqlGenerator",
                            "META-INF/services/org.hibernate.engine.jdbc.dialect.spi.DialectResolver",
                            "META-INF/services/org.flywaydb.core.extensibility.Plugin");
        }
        assertThat(Files.size(JAR)).isLessThanOrEqualTo(38_000_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void worksBesideAnApplicationsOwnCodecs(boolean modulePath) throws Exception {
        Files.writeString(directory.resolve("Main.java"), """
                import java.sql.*;
                class Main {
                    public static void main(String[] args) throws Exception {
                        var before = new java.util.HashMap<>(System.getProperties());
                        try (Connection connection = DriverManager.getConnection("jdbc:doris-lite:db")) {
                            Statement sql = connection.createStatement();
                            sql.execute("CREATE TABLE t PROPERTIES ('compression' = 'zstd') AS SELECT repeat('a', 999) AS s");
                            sql.execute("COPY t TO 'snappy.parquet'");
                            sql.execute("COPY t TO 'out.csv.zst'");
                            sql.execute("COPY t FROM 'snappy.parquet'");
                            sql.execute("COPY t FROM 'out.csv.zst'");
                            ResultSet rows = sql.executeQuery("SELECT sum(length(s)) FROM t");
                            rows.next();
                            System.out.println(rows.getInt(1));
                        }
                        System.getProperties().forEach((key, value) -> {
                            if (!key.equals("user.timezone") && !value.equals(before.get(key))) System.out.println("set " + key);
                        });
                        org.xerial.snappy.Snappy.compress(new byte[9]);
                        com.github.luben.zstd.Zstd.compress(new byte[9]);
                        for (Class<?> own : new Class<?>[] {
                                org.xerial.snappy.Snappy.class, com.github.luben.zstd.Zstd.class, net.jpountz.lz4.LZ4Factory.class}) {
                            System.out.println(own.getProtectionDomain().getCodeSource().toString().contains("doris-lite.jar"));
                        }
                    }
                }
                """);
        String jars = JAR
                + File.pathSeparator
                + bundledJars().stream()
                        .filter(path -> path.matches(".*(snappy-java|zstd-jni|lz4-java)-[0-9.-]+jar"))
                        .collect(Collectors.joining(File.pathSeparator));
        Exit exit = modulePath
                ? java("--module-path", jars, "--add-modules", "ALL-MODULE-PATH", "Main.java")
                : java("-cp", jars, "Main.java");
        assertThat(exit.out.lines()).as(exit.err).containsExactly("2997", "false", "false", "false");
    }

    @Test
    void ignoresThePropertiesOfAnApplicationsOwnLibraries() throws Exception {
        Exit exit = java(
                "-Dcalcite.default.charset=absent",
                "-Dsaffron.default.charset=absent",
                "-DZstdNativePath=absent",
                "-Dorg.xerial.snappy.use.systemlib=true",
                "-jar",
                JAR.toString(),
                "db",
                "-c",
                "CREATE TABLE t AS SELECT 1 AS n; COPY t TO 'snappy.parquet'; COPY t TO 'out.csv.zst'");
        assertThat(exit).isEqualTo(new Exit(0, "", ""));
    }

    private static List<String> bundledJars() throws IOException {
        return List.of(Files.readString(Path.of("target", "bundled.classpath")).split(File.pathSeparator, -1));
    }

    @Test
    void carriesTheLicenceAndNoticeOfEveryLibrary() throws IOException {
        try (ZipFile jar = new ZipFile(JAR.toFile())) {
            List<String> entries = jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.startsWith(LICENSES))
                    .toList();
            List<String> listed = new ArrayList<>();
            byte[] index = jar.getInputStream(jar.getEntry(LICENSES + "THIRD-PARTY.txt"))
                    .readAllBytes();
            new String(index, StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .forEach(line -> {
                        List<String> words = List.of(line.split(" +"));
                        listed.add(words.get(0));
                        assertThat(entries)
                                .containsAll(words.stream()
                                        .skip(1)
                                        .map(file -> LICENSES + file)
                                        .toList());
                    });
            List<String> bundled = new ArrayList<>();
            for (String path : bundledJars()) {
                String artifact =
                        Path.of(path).getParent().getParent().getFileName().toString();
                bundled.add(artifact);
                try (ZipFile library = new ZipFile(path)) {
                    library.stream()
                            .map(ZipEntry::getName)
                            .filter(name -> name.matches("(?i).*(licen[cs]e|notice|copying)(\\.txt|\\.md)?"))
                            .forEach(name -> assertThat(entries).contains(LICENSES + artifact + "/" + name));
                }
            }
            assertThat(listed).containsExactlyInAnyOrderElementsOf(bundled);
        }
    }

    private Exit java(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(arguments));
        Path out = directory.resolve("out.txt");
        Path err = directory.resolve("err.txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("the JVM exits").isTrue();
        } finally {
            process.destroyForcibly();
        }
        return new Exit(process.exitValue(), Files.readString(out), Files.readString(err));
    }
}

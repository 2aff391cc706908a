package io.dorislite;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the order of modules and packages: each package may use only those listed before it. */
class ArchitectureTest {
    private static final List<String> STORE = List.of(
            "jit",
            "error",
            "type",
            "vector",
            "io",
            "memory",
            "schedule",
            "s3",
            "segment",
            "password",
            "catalog",
            "table",
            "log",
            "commit",
            "compaction",
            "tier",
            "publish",
            "database");
    private static final List<String> PLANNER = List.of(
            "sql",
            "function",
            "exec",
            "file",
            "external",
            "plan",
            "access",
            "bind",
            "rewrite",
            "optimize",
            "view",
            "advise",
            "command",
            "lease",
            "engine");
    private static final List<String> DRIVER = List.of(
            "meta",
            "wire",
            "client",
            "server",
            "remote",
            "jdbc",
            "shell",
            "flyway",
            "hibernate",
            "liquibase",
            "spring",
            "jooq",
            "spark");
    private static final List<String> ORDER =
            Stream.of(STORE, PLANNER, DRIVER).flatMap(List::stream).toList();
    private static final Map<String, List<String>> MODULES =
            Map.of("store", STORE, "planner", PLANNER, "driver", DRIVER);

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages(patterns(ORDER, ""));

    @Test
    void packagesUseOnlyThoseBeforeThem() {
        for (int index = 0; index + 1 < ORDER.size(); index++) {
            forbid(ORDER.subList(index, index + 1), patterns(ORDER.subList(index + 1, ORDER.size()), ".."));
        }
    }

    @Test
    void statementPackagesUseOnlyThoseBeforeThem() {
        List<String> order =
                List.of("command.write", "command.define", "command.transfer", "command.show", "command.account");
        noClasses()
                .that()
                .resideInAPackage("io.dorislite.command")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.dorislite.command.*..")
                .check(CLASSES);
        for (int index = 0; index + 1 < order.size(); index++) {
            forbid(order.subList(index, index + 1), patterns(order.subList(index + 1, order.size()), ".."));
        }
    }

    @Test
    void noPackagesFormACycle() {
        slices().matching("io.dorislite.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noPackageHoldsOverThirtyClasses() {
        Map<String, Long> sizes = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));
        assertThat(sizes)
                .isNotEmpty()
                .allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(30));
    }

    @Test
    void calciteStaysInThePlanAndAbove() {
        forbid(STORE, "org.apache.calcite..");
        forbid(List.of("sql", "function", "exec", "file"), "org.apache.calcite..");
        noClasses()
                .that()
                .resideInAnyPackage(patterns(DRIVER, ".."))
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.calcite..")
                        .and(JavaClass.Predicates.resideOutsideOfPackage("org.apache.calcite.avatica..")))
                .check(CLASSES);
    }

    @Test
    void theDriverReachesTheDatabaseOnlyThroughItsSession() {
        forbid(
                DRIVER,
                patterns(
                        ORDER.stream()
                                .filter(name -> !DRIVER.contains(name)
                                        && !List.of(
                                                        "error",
                                                        "type",
                                                        "vector",
                                                        "password",
                                                        "sql",
                                                        "command",
                                                        "lease",
                                                        "engine")
                                                .contains(name))
                                .toList(),
                        ".."));
        noClasses()
                .that()
                .resideInAnyPackage(patterns(DRIVER, ".."))
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "io\\.dorislite\\.(engine\\.Engine|command\\.([a-z]+\\..*|EngineServices|StatementContext|Variables))")
                .check(CLASSES);
    }

    @Test
    void everyPackageIsInItsModuleAndSaysItsJob() throws IOException {
        for (String module : List.of("store", "planner", "driver", "tck", "examples")) {
            Path sources = Path.of("..", module, "src", "main", "java");
            List<Path> folders;
            try (Stream<Path> files = Files.walk(sources)) {
                folders = files.filter(file -> file.toString().endsWith(".java"))
                        .map(Path::getParent)
                        .distinct()
                        .toList();
            }
            assertThat(folders).isNotEmpty().allSatisfy(folder -> {
                assertThat(folder.resolve("package-info.java")).content().contains("/**", "@NullMarked");
                assertThat(sources.resolve("io/dorislite")
                                .relativize(folder)
                                .getName(0)
                                .toString())
                        .isIn(MODULES.getOrDefault(module, List.of(module)));
            });
        }
    }

    private static void forbid(List<String> users, String... used) {
        noClasses()
                .that()
                .resideInAnyPackage(patterns(users, ".."))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(used)
                .check(CLASSES);
    }

    private static String[] patterns(List<String> packages, String suffix) {
        return packages.stream().map(name -> "io.dorislite." + name + suffix).toArray(String[]::new);
    }
}

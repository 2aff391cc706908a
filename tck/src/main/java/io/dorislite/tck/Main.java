package io.dorislite.tck;

import io.dorislite.tck.benchmark.BenchmarkCommand;
import io.dorislite.tck.cases.CasesCommand;
import io.dorislite.tck.compare.CampaignCommand;
import io.dorislite.tck.corpus.Corpus;
import io.dorislite.tck.disk.FormatFixture;
import io.dorislite.tck.disk.PublishedFixture;
import io.dorislite.tck.disk.Sweep;
import io.dorislite.tck.fault.FaultsCommand;
import io.dorislite.tck.fuzz.FuzzCommand;
import io.dorislite.tck.generate.Scenarios;
import io.dorislite.tck.s3.ColdFixture;
import io.dorislite.tck.spark.SparkCommand;
import java.util.List;

/** The command line of the test kit. The exit status is 0 if all went well, 1 on a failure and 2 on bad usage. */
public final class Main {
    private static final String USAGE = """
            Usage: java -jar tck.jar COMMAND ...   (docs/internals/testing.md has the options)
              cases FILE_OR_FOLDER...
              queries | views | upkeep | advice
              sqllogictest [FILE...]
              kernels [JMH OPTIONS]
              faults [NAME...]
              disk
              fixture | cold-fixture | published-fixture ZIP_FILE
              fuzz [TARGET...]
              spark [CHECK...]
              benchmark WORKLOAD [DATA_FOLDER]""";

    private Main() {}

    public static void main(String[] args) throws Exception {
        try {
            System.exit(run(List.of(args)) ? 0 : 1);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private static boolean run(List<String> words) throws Exception {
        if (words.isEmpty()) {
            throw new IllegalArgumentException(USAGE);
        }
        List<String> rest = words.subList(1, words.size());
        return switch (words.get(0)) {
            case "cases" -> CasesCommand.run(rest);
            case "queries" -> CampaignCommand.run(Scenarios.Focus.QUERIES, rest);
            case "views" -> CampaignCommand.run(Scenarios.Focus.VIEWS, rest);
            case "upkeep" -> CampaignCommand.run(Scenarios.Focus.UPKEEP, rest);
            case "advice" -> CampaignCommand.run(Scenarios.Focus.ADVICE, rest);
            case "sqllogictest" -> Corpus.command(rest);
            case "faults" -> FaultsCommand.run(rest);
            case "disk" -> Sweep.command(rest);
            case "fixture" -> FormatFixture.command(rest);
            case "cold-fixture" -> ColdFixture.command(rest);
            case "published-fixture" -> PublishedFixture.command(rest);
            case "spark" -> SparkCommand.run(rest);
            case "fuzz" -> FuzzCommand.run(rest);
            case "kernels" -> {
                org.openjdk.jmh.Main.main(rest.toArray(String[]::new));
                yield true;
            }
            case "benchmark" -> BenchmarkCommand.run(rest);
            default -> throw new IllegalArgumentException(USAGE);
        };
    }
}

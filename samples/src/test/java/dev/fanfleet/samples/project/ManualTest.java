package dev.fanfleet.samples.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.fanfleet.core.Shell;
import dev.fanfleet.json.OciJson;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.testkit.OciSimulator;
import dev.fanfleet.testkit.lab.Lab;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles every Java block of the manual. A block is the body of a method, unless it declares a class; a comment
 * {@code <!-- given: Type name, ... -->} on the line before it gives that method's parameters.
 */
class ManualTest {
    private static final Pattern BLOCK =
            Pattern.compile("(?ms)(?:<!-- given: ([^\\n]*?) -->\\s*)?^ *```java\\n(.*?)^ *```");
    private static final Pattern RUN_FILE = Pattern.compile("(?ms)^```yaml\\n(.*?)^```");
    private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;$");
    private static final Pattern DECLARES_CLASS = Pattern.compile("(?m)^(public |final )*class ");
    private static final Pattern LINK = Pattern.compile("(?:]\\(|`]: )(?!https?:|#)([^)#\\s]+)");
    private static final Pattern SECTION_LINK = Pattern.compile("]\\(([\\w./-]*)#([\\w-]+)\\)");
    private static final String IMPORTS = Stream.of(
                    "java.math",
                    "java.net",
                    "java.nio.file",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "dev.fanfleet.core",
                    "dev.fanfleet.oci.storage",
                    "dev.fanfleet.accelerators",
                    "dev.fanfleet.launch",
                    "dev.fanfleet.launch.preflight",
                    "dev.fanfleet.launch.run",
                    "dev.fanfleet.launch.watch",
                    "dev.fanfleet.launch.testing",
                    "dev.fanfleet.json",
                    "dev.fanfleet.testkit")
            .map(name -> "import " + name + ".*;")
            .collect(Collectors.joining());

    @TempDir
    Path classes;

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Lab.root().resolve("docs"))) {
            return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md").map(Lab.root()::resolve), docs)
                    .filter(page -> page.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everySnippetCompiles(Path page) throws IOException {
        String text = Files.readString(page);

        assertThat(BLOCK.matcher(text).results().map(this::errors)).allMatch(String::isEmpty);
        assertThat(BLOCK.matcher(text).results().count()).isEqualTo(text.split("```java", -1).length - 1);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        assertThat(LINK.matcher(Files.readString(page)).results().map(link -> page.resolveSibling(link.group(1))))
                .allMatch(Files::exists);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkToASectionFindsItsHeading(Path page) throws IOException {
        for (MatchResult link :
                SECTION_LINK.matcher(Files.readString(page)).results().toList()) {
            Stream<String> anchors =
                    Files.readAllLines(link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1))).stream()
                            .filter(line -> line.startsWith("#"))
                            .map(line -> line.toLowerCase(Locale.ROOT)
                                    .replaceAll("[^\\w -]", "")
                                    .strip()
                                    .replace(' ', '-'));
            assertThat(anchors).as(link.group()).contains(link.group(2));
        }
    }

    @Test
    void aSnippetThatDoesNotCompileIsCaught() {
        String page = "<!-- given: Size size -->\n```java\nsize.toFurlongs();\n```";

        assertThat(BLOCK.matcher(page).results().map(this::errors))
                .singleElement()
                .asString()
                .contains("toFurlongs");
    }

    private String errors(MatchResult block) {
        String imports =
                IMPORT.matcher(block.group(2)).results().map(MatchResult::group).collect(Collectors.joining());
        String code = IMPORT.matcher(block.group(2)).replaceAll("");
        String source = IMPORTS
                + imports
                + (DECLARES_CLASS.matcher(code).find()
                        ? code.replaceAll("(?m)^public (final )?class ", "class ")
                        : "class Snippet { void run(" + Objects.toString(block.group(1), "") + ") throws Exception {\n"
                                + code + "}}");
        JavaFileObject file = new SimpleJavaFileObject(Path.of("Snippet.java").toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }
        };
        StringWriter errors = new StringWriter();
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> options = List.of("-proc:none", "-d", classes.toString());
        return compiler.getTask(errors, null, null, options, null, List.of(file))
                        .call()
                ? ""
                : errors.toString();
    }

    /** Each YAML block is a run. */
    @Test
    void everyYamlExampleIsRead() throws IOException {
        try (OciSimulator cloud = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .nodeShells(node -> Shell.local())
                        .build()) {
            ObjectMapper yaml = new YAMLMapper().registerModule(OciJson.module(oci));
            List<Run> runs = new ArrayList<>();
            for (Path page : pages()) {
                for (MatchResult block :
                        RUN_FILE.matcher(Files.readString(page)).results().toList()) {
                    runs.add(yaml.readValue(
                            block.group(1).replace("ocid1.volume.oc1.iad.example", cloud.addVolume()), Run.class));
                }
            }
            assertThat(runs).isNotEmpty();
        }
    }
}

package dev.fanfleet.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fanfleet.core.InvalidValueException;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostListTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            compute[042-043,045] | compute042 compute043 compute045
            linux[1,2]           | linux1 linux2
            n                    | n
            host-[001-002],gpu7  | host-001 host-002 gpu7
            n[9-11]              | n9 n10 n11
            n[001-3]             | n001 n002 n003
            n[1-003]             | n1 n2 n3
            r[1-2]n[01-02]       | r1n01 r1n02 r2n01 r2n02
            n[1-2][3-4]          | n13 n14 n23 n24
            n[1-2]-ib            | n1-ib n2-ib
            b,a,,b c             | b a b c
            """)
    void expands(String hostList, String names) {
        assertThat(String.join(" ", HostList.expand(hostList))).isEqualTo(names);
    }

    @ParameterizedTest
    @ValueSource(strings = {"n[3-1]", "n[1-", "n[1-2", "n]", "n[]", "n[a-b]", "n[[1]]", "n[1-9999][1-9999]"})
    void refusesAMalformedListAndQuotesIt(String hostList) {
        assertThatThrownBy(() -> HostList.expand(hostList))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining(hostList);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n10 n9 n11 n9        | n[9-11]
            n08 n09 n10 n12      | n[08-10,12]
            n1 n01               | n[1,01]
            login gpu7 n2 n1     | gpu7,login,n[1-2]
            """)
    void compresses(String names, String hostList) {
        assertThat(HostList.compress(List.of(names.split(" ", -1)))).isEqualTo(hostList);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\ufeffn[1-2],b",
                "n[1-2]\u200b,b\u200e",
                "n[1-2]\u00a0b\r\n",
                "n[1-\u200b2], b\u2060",
                "n1\u2028n2\tb"
            })
    void aPastedListGivesTheNamesThatItShows(String hostList) {
        assertThat(HostList.expand(hostList)).containsExactly("n1", "n2", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"n1 # spare", "n1;n2", "\"n[1-2]\"", "'n1'"})
    void commentsAndQuotesAreNotTakenForNames(String hostList) {
        assertThatThrownBy(() -> HostList.expand(hostList)).hasMessageContaining("comment");
    }

    @Property(seed = "6", tries = 300)
    void expandingUndoesCompressing(@ForAll("hosts") Set<String> hosts) {
        assertThat(HostList.expand(HostList.compress(hosts))).containsExactlyInAnyOrderElementsOf(hosts);
    }

    @Provide
    Arbitrary<Set<String>> hosts() {
        return Combinators.combine(
                        Arbitraries.of("n", "r1n", "gpu-", "10.0.0."),
                        Arbitraries.strings().withChars("0189").ofMaxLength(3))
                .as(String::concat)
                .set()
                .ofMaxSize(60);
    }
}

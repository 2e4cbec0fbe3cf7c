package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizeParseTest {
    @ParameterizedTest
    @CsvSource({
        "40GiB, 42949672960",
        "40 gb, 42949672960",
        "40G, 42949672960",
        "40Gi, 42949672960",
        "' 1.5\u00a0TiB ', 1649267441664",
        "512 B, 512",
        "0.1KiB, 102"
    })
    void isReadAsPeopleWriteIt(String text, long bytes) {
        assertThat(Size.parse(text).toBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"40", "1,5 GiB", "1,024 GiB", "-1GiB", "8 EiB", "40 GiBs", "1 Gbit", ""})
    void anAmbiguousOrImpossibleTextIsRefused(String text) {
        assertThatThrownBy(() -> Size.parse(text))
                .isInstanceOf(InvalidValueException.class)
                .hasMessageContaining("size must");
    }
}

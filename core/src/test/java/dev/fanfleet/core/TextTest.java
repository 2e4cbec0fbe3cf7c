package dev.fanfleet.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void tablesAlignAndEscape() {
        Table table = new Table("Volume", "Readers").alignRight(1).row("<b>", 7).row("clone-12", 16);

        assertThat(table).hasToString("Volume    Readers\n<b>             7\nclone-12       16");
        assertThat(table.toHtml()).contains("<td>&lt;b&gt;</td><td class=\"ff-number\">7</td>");
    }

    @Test
    void aCardsTitleStaysText() {
        assertThat(Html.card("<script>'&\"", ""))
                .contains("&lt;script&gt;&#39;&amp;&quot;")
                .doesNotContain("<script");
    }

    @Test
    void durationsReadAsPeopleSayThem() {
        assertThat(MessageText.duration(Duration.ofMillis(250))).isEqualTo("0.25 s");
        assertThat(MessageText.duration(Duration.ofMillis(-1500))).isEqualTo("-1.5 s");
        assertThat(MessageText.duration(Duration.ofMinutes(270))).isEqualTo("4 h 30 min");
    }
}

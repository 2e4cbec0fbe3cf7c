package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds valid YAML that would be read as something other than what its author meant. */
final class YamlPitfalls {
    private YamlPitfalls() {}

    /** The class is named in text because YAML is optional. */
    private static boolean isYaml(JsonParser parser) {
        return parser.getClass().getSimpleName().equals("YAMLParser");
    }

    /** Jackson gives an alias as the name of its anchor, and drops a tag. */
    static void checkScalar(JsonParser parser, Place place) throws IOException {
        if (!isYaml(parser)) {
            return;
        }
        if (((YAMLParser) parser).isCurrentAlias()) {
            place.fault("YAML aliases are not supported. Write the value out, or put it in quotes if it starts with *");
        }
        Object tag = parser.getTypeId();
        if (tag != null && !tag.toString().matches("tag:yaml.org,2002:(str|int|float|bool|null)")) {
            place.fault("YAML tags are not supported. Write the value out, or put it in quotes if it starts with !");
        }
    }

    /** The commas of one list. In {@code [train.py, --gpus=0,1]} the last was meant as text, but YAML splits there. */
    static final class Commas {
        private final Set<Boolean> tight = new HashSet<>();
        private @Nullable JsonLocation lastEnd;
        private boolean lastWasPlain;

        /** Notes the element at the parser's current token. */
        void add(JsonParser parser) throws IOException {
            if (!isYaml(parser)) {
                return;
            }
            JsonLocation start = parser.currentTokenLocation();
            JsonLocation end = parser.currentLocation();
            String text = parser.getText();
            boolean plain = parser.currentToken().isScalarValue()
                    && end.getColumnNr() - start.getColumnNr() == text.codePointCount(0, text.length());
            if (lastEnd != null) {
                tight.add(plain
                        && lastWasPlain
                        && start.getLineNr() == lastEnd.getLineNr()
                        && start.getColumnNr() == lastEnd.getColumnNr() + 1);
            }
            lastEnd = end;
            lastWasPlain = plain;
        }

        void check(Place place) {
            if (tight.size() > 1) {
                place.fault("has a comma with no space after it, where YAML starts a new element. "
                        + "Put a value that holds a comma in quotes, such as \"0,1\", or add the space");
            }
        }
    }
}

package dev.fanfleet.json.internal.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;

/** Reads a document into a tree that keeps each scalar as the text that was typed, so {@code 1.10} or {@code no} stays that. */
public final class TypedTree {
    private TypedTree() {}

    /** Reads the value at the parser's current token. */
    public static JsonNode read(JsonParser parser, Place place) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            parser.nextToken();
            return fields(parser, place);
        }
        if (parser.hasToken(JsonToken.FIELD_NAME)) { // a caller has read the start of the object
            return fields(parser, place);
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            ArrayNode list = JsonNodeFactory.instance.arrayNode();
            YamlPitfalls.Commas commas = new YamlPitfalls.Commas();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                commas.add(parser);
                list.add(read(parser, place.element(list.size())));
            }
            commas.check(place);
            return list;
        }
        YamlPitfalls.checkScalar(parser, place);
        return parser.hasToken(JsonToken.VALUE_NULL) ? NullNode.instance : TextNode.valueOf(parser.getText());
    }

    private static JsonNode fields(JsonParser parser, Place place) throws IOException {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        for (; parser.hasToken(JsonToken.FIELD_NAME); parser.nextToken()) {
            String name = parser.currentName();
            parser.nextToken();
            if (object.replace(name, read(parser, place.field(name))) != null) {
                place.field(name).fault("is given twice");
            }
        }
        return object;
    }
}

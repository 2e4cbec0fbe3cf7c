package dev.fanfleet.accelerators.internal.profile;

import java.util.List;

/**
 * How to call a vendor's management tool. Each command is the program and its arguments, separated by blanks.
 *
 * @param query prints a CSV table of the cards; {@code %s} stands for the fields
 * @param fields the fields that every version of the tool is expected to know, joined by commas
 * @param newerFields the fields that an old version may reject, oldest first
 * @param listings further commands that list devices
 * @param topology prints the links and the CPU affinity of the cards
 */
public record VendorCli(String query, String fields, String newerFields, List<String> listings, String topology) {
    /** A regular expression, valid in Java and bash, for the lower-case text with which a tool rejects a field. */
    public static final String FIELD_REJECTED = "not a valid field|invalid field|unknown field|not a valid query";

    public String program() {
        return query.substring(0, query.indexOf(' '));
    }
}

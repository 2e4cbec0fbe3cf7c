package dev.fanfleet.core;

/**
 * Something that a notebook can show. One renderer registered for this type serves all of Fanfleet's plans and
 * results. Not for users to implement.
 */
public interface Renderable {
    /** A self-contained HTML fragment, without scripts or links, that suits light and dark pages. */
    String toHtml();
}

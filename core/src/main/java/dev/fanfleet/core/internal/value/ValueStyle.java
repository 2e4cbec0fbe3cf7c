package dev.fanfleet.core.internal.value;

import dev.fanfleet.core.InvalidValueException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.immutables.value.Value;

/**
 * Keeps generated classes package-private, so that no generated name or overload becomes public API. A public value
 * therefore has a hand-written {@code Builder} that delegates to the generated one.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.CLASS)
@Value.Style(
        visibility = Value.Style.ImplementationVisibility.PACKAGE,
        builderVisibility = Value.Style.BuilderVisibility.PACKAGE,
        overshadowImplementation = true,
        jdkOnly = true,
        builder = "new",
        typeInnerBuilder = "Unused",
        defaults = @Value.Immutable(copy = false),
        allowedClasspathAnnotations = Override.class,
        throwForInvalidImmutableState = InvalidValueException.class,
        redactedMask = "***")
public @interface ValueStyle {}

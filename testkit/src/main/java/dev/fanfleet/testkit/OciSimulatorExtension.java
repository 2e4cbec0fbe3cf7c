package dev.fanfleet.testkit;

import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives JUnit Jupiter tests a parameter of type {@link OciSimulator}. Use it with {@code @ExtendWith}.
 *
 * <p>Each test has a fresh simulator, which its {@code @BeforeEach} and {@code @AfterEach} methods share and which is
 * closed after them. One that a {@code @BeforeAll} method or a constructor asks for serves the whole class.
 */
public final class OciSimulatorExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(OciSimulatorExtension.class);

    /** Called by JUnit. */
    public OciSimulatorExtension() {}

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == OciSimulator.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getStore(NAMESPACE)
                .getOrComputeIfAbsent(Held.class, unused -> new Held(OciSimulator.start()), Held.class)
                .simulator();
    }

    /** JUnit closes the first kind before 5.13, and the second from then on. */
    @SuppressWarnings("deprecation")
    private record Held(OciSimulator simulator) implements ExtensionContext.Store.CloseableResource, AutoCloseable {
        @Override
        public void close() {
            simulator.close();
        }
    }
}

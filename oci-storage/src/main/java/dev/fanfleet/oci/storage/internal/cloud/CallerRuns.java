package dev.fanfleet.oci.storage.internal.cloud;

import java.util.concurrent.ExecutorService;
import org.glassfish.jersey.client.ClientAsyncExecutor;
import org.glassfish.jersey.spi.ExecutorServiceProvider;

/** Has Jersey send a request on the thread that waits for it. Otherwise each SDK client grows a pool of 50 threads. */
@ClientAsyncExecutor
public final class CallerRuns implements ExecutorServiceProvider {
    @Override
    public ExecutorService getExecutorService() {
        return new DirectExecutor();
    }

    @Override
    public void dispose(ExecutorService executor) {
        executor.shutdown();
    }
}

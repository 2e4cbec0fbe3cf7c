import dev.fanfleet.core.*;
import java.nio.file.*;
import java.time.*;

Notebook notebook;
{
    var html = io.github.spencerpark.jupyter.kernel.display.mime.MIMEType.TEXT_HTML;
    getKernelInstance().getRenderer().createRegistration(Renderable.class).preferring(html)
            .register((value, context) -> context.renderIfRequested(html, value::toHtml));

    // IJava has no method that tells which cell is running.
    var counter = io.github.spencerpark.jupyter.kernel.BaseKernel.class.getDeclaredField("executionCount");
    counter.setAccessible(true);
    var cell = (java.util.concurrent.atomic.AtomicInteger) counter.get(getKernelInstance());

    notebook = Notebook.of(text -> display(text, "text/html"), (id, text) -> updateDisplay(id, text, "text/html"), cell::get);
}

package dev.fanfleet.core.internal.process;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.CommandResult;
import dev.fanfleet.core.CommandTimeoutException;
import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.HostUnreachableException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Resources;
import dev.fanfleet.core.internal.time.Deadline;
import dev.fanfleet.core.internal.time.Interrupts;
import dev.fanfleet.core.internal.time.Timekeeper;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of one command through a {@link Transport}. */
final class CommandExecution {
    private static final Logger log = LoggerFactory.getLogger(CommandExecution.class);
    private static final String END_TREE = Resources.text(CommandExecution.class, "end-tree.sh");
    private static final Duration END_TREE_LIMIT = Duration.ofSeconds(10);
    private static final int MOST_ATTEMPTS = 7;
    private static final long SHORTEST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;

    private final Transport transport;
    private final Command command;
    private final Process process;
    private final DelimitedOutput stdout;
    private final DelimitedOutput stderr;
    private final InputFeeder feeder;
    private boolean sent;

    private CommandExecution(Transport transport, Command command) {
        if (Thread.currentThread().isInterrupted()) {
            throw new OperationInterruptedException("Interrupted before running " + command.program(), null);
        }
        String nonce = UUID.randomUUID().toString().replace("-", "");
        this.transport = transport;
        this.command = command;
        try {
            this.process = new ProcessBuilder(transport.bootstrap(nonce)).start();
        } catch (IOException e) {
            throw new HostUnreachableException(transport.name(), transport.explain(String.valueOf(e.getMessage())));
        }
        int limit = Math.toIntExact(command.outputLimit().toBytes());
        this.stdout = new DelimitedOutput(process.getInputStream(), nonce, limit);
        this.stderr = new DelimitedOutput(process.getErrorStream(), nonce, limit);
        this.feeder = new InputFeeder(command, process.getOutputStream());
    }

    static CommandResult run(Transport transport, Command command) {
        return run(transport, command, CommandExecution::endTree);
    }

    /**
     * Retries while the host is too busy to accept the connection. That is safe, because the command has not been sent
     * yet.
     */
    private static CommandResult run(
            Transport transport, Command command, BiConsumer<CommandExecution, RuntimeException> onFailure) {
        Deadline deadline = Timekeeper.SYSTEM.deadline(command.timeLimit());
        for (int attempt = 1; ; attempt++) {
            Duration pause = Duration.ofMillis(ThreadLocalRandom.current().nextLong(50, 100) << (attempt - 1));
            CommandExecution execution = new CommandExecution(transport, command);
            try {
                return execution.await(deadline);
            } catch (HostUnreachableException e) {
                if (attempt == MOST_ATTEMPTS
                        || deadline.remaining().compareTo(pause) <= 0
                        || !transport.isBusy(execution.stderr.noise())) {
                    throw e;
                }
            } catch (RuntimeException e) {
                Interrupts.deferDuring(() -> onFailure.accept(execution, e));
                throw e;
            } finally {
                Interrupts.deferDuring(execution::dispose);
            }
            deadline.pause(pause);
        }
    }

    private CommandResult await(Deadline deadline) {
        long pause = SHORTEST_PAUSE_NANOS;
        while (true) {
            boolean alive = process.isAlive(); // checked before reading, so no output of a dead process is missed
            boolean gotOutput = poll();
            feeder.failure().ifPresent(cause -> {
                throw new FanfleetException("Cannot read the input of " + what() + ": " + cause.getMessage(), cause);
            });
            if (stdout.ended() && stderr.ended()) {
                boolean truncated = stdout.output.truncated() || stderr.output.truncated();
                return CommandResult.of(stdout.exitCode(), stdout.output.bytes(), stderr.output.bytes(), truncated);
            }
            if (!alive && !gotOutput) {
                throw sent ? lostContact() : unreachable("exit code " + process.exitValue());
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new OperationInterruptedException("Interrupted while running " + what(), null);
            }
            if (deadline.passed()) {
                throw sent
                        ? new CommandTimeoutException(transport.name(), command)
                        : unreachable("no answer within " + MessageText.duration(command.timeLimit()));
            }
            if (!sent && stdout.began()) {
                sent = true; // only once the host has answered, so "unreachable" means that nothing ran
                feeder.start();
            }
            pause = gotOutput ? SHORTEST_PAUSE_NANOS : Math.min(LONGEST_PAUSE_NANOS, pause + pause / 2);
            if (!gotOutput) {
                LockSupport.parkNanos(pause);
            }
        }
    }

    private boolean poll() {
        try {
            boolean gotOutput = stdout.poll();
            return stderr.poll() || gotOutput;
        } catch (IOException e) {
            throw new OutcomeUnknownException("Cannot read the output of " + what(), e);
        }
    }

    private FanfleetException unreachable(String symptom) {
        String printed = MessageText.lastLines(stdout.noise() + "\n" + stderr.noise());
        return new HostUnreachableException(
                transport.name(), transport.explain(printed.isEmpty() ? symptom : printed + " (" + symptom + ")"));
    }

    private FanfleetException lostContact() {
        return new OutcomeUnknownException("Lost contact with " + what()
                + ", which may have finished or may still be running. Look at the host before trying again.");
    }

    /** Stops the command and its children with a second command on the host, since killing the SSH client would not. */
    private void endTree(RuntimeException reason) {
        // Once contact is lost, the process id may have been reused.
        if (!sent || stdout.ended() || !process.isAlive()) {
            return;
        }
        Command end = Command.builder("sh")
                .addArguments("-c", END_TREE, "end-tree", Integer.toString(stdout.processId()))
                .timeLimit(END_TREE_LIMIT)
                .build();
        try {
            CommandResult result = run(transport, end, (ending, failure) -> {});
            if (!result.succeeded()) {
                throw new FanfleetException(result.toString());
            }
        } catch (FanfleetException e) {
            log.warn("{} may still be running: {}", what(), e.getMessage());
            reason.addSuppressed(new FanfleetException(what() + " may still be running: " + e.getMessage(), e));
        }
    }

    private void dispose() {
        // Process.destroy would also close the input, and so wait for a feeder that is blocked on it.
        if (!stdout.began()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly); // a hung proxy command
        }
        process.toHandle().destroyForcibly();
        try {
            process.waitFor(END_TREE_LIMIT.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        feeder.stop();
    }

    private String what() {
        return command.program() + " on " + transport.name();
    }
}

package dev.fanfleet.oci.storage.internal.share.execute;

import dev.fanfleet.core.Event;
import dev.fanfleet.core.internal.event.Events;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.oci.storage.internal.share.step.Step;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells the listener how many clones, attachments and so on are done. */
final class StepProgress {
    /** A kind of step, with its words: "Attaching 20 nodes", "7 of 20 nodes attached". Its name is the event's step. */
    enum Kind {
        CLONE("Making", "clone", "ready", Step.CreateClone.class),
        ATTACH("Attaching", "node", "attached", Step.Attach.class, Step.AwaitAttachment.class),
        MOUNT("Mounting on", "node", "mounted", Step.Mount.class),
        DETACH("Detaching", "node", "detached", Step.Detach.class),
        DELETE("Deleting", "clone", "deleted", Step.DeleteClone.class);

        private final String doing;
        private final String noun;
        private final String done;

        @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable
        private final Set<Class<?>> steps;

        Kind(String doing, String noun, String done, Class<?>... steps) {
            this.doing = doing;
            this.noun = noun;
            this.done = done;
            this.steps = Set.of(steps);
        }

        String step() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Events events;
    private final Map<Kind, Long> totals = new EnumMap<>(Kind.class);
    private final Map<Kind, Long> completed = new EnumMap<>(Kind.class);

    /** A node counts once the steps for all of its parts are done. */
    private final Map<Kind, Map<String, Long>> openByNode = new EnumMap<>(Kind.class);

    StepProgress(Events events, List<? extends Step> steps) {
        this.events = events;
        for (Kind kind : Kind.values()) {
            List<? extends Step> own = steps.stream()
                    .filter(step -> kind.steps.contains(step.getClass()))
                    .toList();
            Map<String, Long> byNode = own.stream()
                    .flatMap(step -> node(step).stream())
                    .collect(Collectors.groupingBy(node -> node, HashMap::new, Collectors.counting()));
            openByNode.put(kind, byNode);
            long total = byNode.isEmpty() ? own.size() : byNode.size();
            if (total > 0) {
                totals.put(kind, total);
                events.started(kind.step(), kind.doing + " " + MessageText.count(total, kind.noun));
            }
        }
    }

    void add(Kind kind, String subject) {
        Map<String, Long> open = Objects.requireNonNull(openByNode.get(kind));
        if (open.containsKey(subject) && open.merge(subject, -1L, Long::sum) > 0) {
            return;
        }
        long count = completed.merge(kind, 1L, Long::sum);
        long total = totals.getOrDefault(kind, 0L);
        events.emit(Event.builder(Event.Kind.PROGRESS, kind.step(), summary(kind))
                .subject(subject)
                .completed(count)
                .total(total)
                .build());
        if (count == total) {
            totals.remove(kind);
            events.finished(kind.step(), MessageText.count(total, kind.noun) + " " + kind.done);
        }
    }

    /** Ends the kinds of which some steps failed or were left for later. */
    void finish() {
        totals.keySet().forEach(kind -> events.finished(kind.step(), summary(kind)));
    }

    private String summary(Kind kind) {
        String total = MessageText.count(totals.getOrDefault(kind, 0L), kind.noun);
        return String.format(Locale.ROOT, "%,d of %s %s", completed.getOrDefault(kind, 0L), total, kind.done);
    }

    private static Optional<String> node(Step step) {
        if (step instanceof Step.Attach attach) {
            return Optional.of(attach.node().id());
        } else if (step instanceof Step.AwaitAttachment begun) {
            return Optional.of(begun.node().id());
        }
        return step instanceof Step.Detach detach
                ? Optional.of(detach.attachment().instanceId())
                : Optional.empty();
    }
}

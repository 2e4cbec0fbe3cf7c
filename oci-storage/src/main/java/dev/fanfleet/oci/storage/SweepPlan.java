package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.OperationInterruptedException;
import dev.fanfleet.core.OutcomeUnknownException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.load.LoaderVm;
import dev.fanfleet.oci.storage.internal.share.ShareUse;
import dev.fanfleet.oci.storage.internal.share.label.ShareId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The expired shares of some compartments, and which of them {@link OciStorage#sweep} would remove. Immutable. */
public final class SweepPlan implements Renderable {
    private final OciStorage planner;
    private final List<String> compartmentIds;
    private final List<Share> removable = new ArrayList<>();
    private final Map<Share, String> kept = new LinkedHashMap<>();
    private final List<LoaderVm> expiredLoaders = new ArrayList<>();
    private final List<LoaderVm> keptLoaders = new ArrayList<>();

    SweepPlan(OciStorage oci, Collection<String> compartmentIds) {
        this.planner = oci;
        this.compartmentIds = List.copyOf(compartmentIds);
        for (Share share : oci.shares(compartmentIds)) {
            if (expired(oci, share)) {
                ShareUse.find(oci.services(), share.state())
                        .ifPresentOrElse(reason -> kept.put(share, reason), () -> removable.add(share));
            }
        }
    }

    private SweepPlan(SweepPlan shares) {
        this.planner = shares.planner;
        this.compartmentIds = shares.compartmentIds;
        removable.addAll(shares.removable);
        kept.putAll(shares.kept);
        Instant now = planner.services().time().now();
        LoaderVm.in(planner.services(), compartmentIds)
                .forEach(vm -> (vm.expired(now) ? expiredLoaders : keptLoaders).add(vm));
    }

    /**
     * Looks for temporary loaders too, and gives a plan that also terminates those that are past their time limit, as a killed
     * JVM leaves them. Their unsealed volumes stay, so that the loads can be resumed.
     */
    public SweepPlan withLoaders() {
        return new SweepPlan(this);
    }

    /** The OCIDs of the temporary loaders that would be terminated. */
    public List<String> removableLoaderIds() {
        return expiredLoaders.stream().map(vm -> vm.instance().id()).toList();
    }

    /** The expired shares that no node uses. */
    public List<Share> removable() {
        return List.copyOf(removable);
    }

    /** The expired shares that are in use or still being applied, or whose nodes cannot be asked, with the reason. */
    public Map<Share, String> kept() {
        return Collections.unmodifiableMap(kept);
    }

    List<Share> sweep(OciStorage oci) {
        List<Share> released = new ArrayList<>();
        Map<String, String> left = new LinkedHashMap<>();
        for (LoaderVm vm : expiredLoaders) {
            try {
                oci.services().cloud().instances().terminate(vm.instance());
                oci.services().events().of("sweep").finished("sweep", "Terminated " + vm);
            } catch (OciException | OutcomeUnknownException e) {
                left.put(vm.instance().id(), String.valueOf(e.getMessage()));
            }
        }
        for (Share shown : removable) {
            ShareId id = shown.state().id();
            try {
                released.addAll(oci.withLock("sweep", id, services -> releaseIfStillRemovable(oci, id)));
            } catch (OperationInterruptedException e) {
                throw e;
            } catch (IncompleteReleaseException e) {
                left.putAll(e.leftovers());
            } catch (FanfleetException e) {
                Stream.concat(shown.state().attachments().stream().map(Attachment::id), shown.cloneIds().stream())
                        .forEach(part -> left.put(part, "Its removal could not be confirmed. " + e.getMessage()));
            }
        }
        if (!left.isEmpty()) {
            throw new IncompleteReleaseException("The sweep is incomplete", left, null);
        }
        return List.copyOf(released);
    }

    /** Each share is checked just before its own release, since the releases before it can take minutes. */
    private List<Share> releaseIfStillRemovable(OciStorage oci, ShareId id) {
        List<Share> still = oci.shares(compartmentIds, id::equals).stream()
                .filter(share -> expired(oci, share)
                        && ShareUse.find(oci.services(), share.state()).isEmpty())
                .toList();
        still.forEach(Share::close);
        return still;
    }

    private static boolean expired(OciStorage oci, Share share) {
        return share.expiry().filter(oci.services().time().now()::isAfter).isPresent();
    }

    @Override
    public String toHtml() {
        return Html.card(
                "Sweep",
                lines().stream().map(line -> Html.element("p", "", line)).collect(Collectors.joining()));
    }

    /** A line for each expired share, and for each loader. */
    @Override
    public String toString() {
        return String.join("\n", lines());
    }

    private List<String> lines() {
        List<String> lines = new ArrayList<>();
        removable.forEach(share -> lines.add("REMOVE " + share));
        kept.forEach((share, reason) -> lines.add("Keep " + share + ". " + reason));
        expiredLoaders.forEach(vm -> lines.add("TERMINATE " + vm));
        keptLoaders.forEach(vm -> lines.add("Keep " + vm));
        return lines.isEmpty() ? List.of("No share has expired.") : lines;
    }
}

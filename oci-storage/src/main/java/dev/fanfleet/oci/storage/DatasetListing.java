package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import dev.fanfleet.core.Renderable;
import dev.fanfleet.core.internal.text.Html;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.core.internal.text.Table;
import dev.fanfleet.oci.storage.internal.cloud.Attachment;
import dev.fanfleet.oci.storage.internal.cloud.Backup;
import dev.fanfleet.oci.storage.internal.cloud.OciClients;
import dev.fanfleet.oci.storage.internal.cloud.Ocid;
import dev.fanfleet.oci.storage.internal.cloud.Volume;
import dev.fanfleet.oci.storage.internal.load.CopyBackups;
import dev.fanfleet.oci.storage.internal.load.DatasetRepository;
import dev.fanfleet.oci.storage.internal.load.DatasetTags;
import dev.fanfleet.oci.storage.internal.load.LoaderVm;
import dev.fanfleet.oci.storage.internal.plan.VolumeLimits;
import dev.fanfleet.oci.storage.internal.share.label.ShareLabel;
import dev.fanfleet.oci.storage.internal.work.StorageServices;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a compartment held when it was listed. Volumes made by hand are left out. Immutable. */
public final class DatasetListing implements Renderable {
    private final List<Entry> entries = new ArrayList<>();
    private final List<LoaderVm> loaders;
    private final List<Backup> backups;
    private final List<String> warnings = new ArrayList<>();

    DatasetListing(OciStorage oci, String compartmentId) {
        StorageServices services = oci.services();
        OciClients cloud = services.cloud();
        List<Volume> volumes = cloud.volumes().list(Ocid.require("compartmentId", "compartment", compartmentId));
        List<Share> shares = oci.shares(List.of(compartmentId));
        List<Attachment> attachments = Stream.concat(Stream.of(compartmentId), services.compartments().stream())
                .distinct()
                .flatMap(compartment -> cloud.attachments().list(compartment).stream())
                .filter(held -> held.live() && ShareLabel.of(held).isEmpty())
                .toList();
        volumes.stream()
                .filter(volume -> volume.live() && isDataset(volume))
                .sorted(Comparator.comparing(Volume::created))
                .collect(Collectors.groupingBy(
                        volume -> Dataset.of(volume).id(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(parts -> entries.add(new Entry(parts, shares, attachments, services.prices())));
        loaders = ifAllowed(() -> LoaderVm.in(services, List.of(compartmentId)));
        backups = ifAllowed(() -> cloud.backups().list(compartmentId).stream()
                .filter(backup -> backup.live() && CopyBackups.ofAnyCopy(backup))
                .toList());
        warnings.forEach(warning -> services.events().of("datasets").warning("datasets", warning));
    }

    /** The datasets, sealed or not, oldest first. */
    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** The OCIDs of the temporary loaders, whether their loads are running or dead. */
    public List<String> loaderIds() {
        return loaders.stream().map(vm -> vm.instance().id()).toList();
    }

    /** The OCIDs of the backups of unfinished copies. */
    public List<String> backupIds() {
        return backups.stream().map(Backup::id).toList();
    }

    /** What the datasets' volumes cost in US dollars for a month of 744 hours. Clones, loaders and backups are not counted. */
    public BigDecimal costPerMonth() {
        return entries.stream().map(Entry::costPerMonth).reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    @Override
    public String toHtml() {
        return Html.card(
                title(),
                table().toHtml()
                        + notes().map(note -> Html.element("p", "", note)).collect(Collectors.joining()));
    }

    /** A table, and a line for each loader and backup. */
    @Override
    public String toString() {
        return Stream.concat(Stream.of(title(), table().toString()), notes()).collect(Collectors.joining("\n"));
    }

    private boolean isDataset(Volume volume) {
        try {
            return Set.of(DatasetTags.State.LOADING, DatasetTags.State.SEALED)
                    .contains(DatasetTags.of(volume).state());
        } catch (FanfleetException e) {
            warnings.add(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private <T> List<T> ifAllowed(Supplier<List<T>> listing) {
        try {
            return listing.get();
        } catch (OciException e) {
            if (e.status() != 403 && e.status() != 404) {
                throw e;
            }
            warnings.add(String.valueOf(e.getMessage()));
            return List.of();
        }
    }

    private String title() {
        return MessageText.count(entries.size(), "dataset") + ", " + Prices.dollars(costPerMonth()) + " a month";
    }

    private Table table() {
        Map<String, String> names =
                entries.stream().map(Entry::dataset).collect(Collectors.toMap(Dataset::id, Dataset::name));
        Table table = new Table("Name", "Size", "State", "Parent", "Users", "A month", "Id").alignRight(1, 5);
        entries.forEach(entry -> table.row(
                MessageText.visible(entry.dataset.name()),
                entry.dataset.size(),
                entry.state(),
                entry.parentId
                        .map(id -> MessageText.visible(names.getOrDefault(id, id)))
                        .orElse("-"),
                entry.users(),
                Prices.dollars(entry.costPerMonth),
                entry.dataset.id()));
        return table;
    }

    private Stream<String> notes() {
        return Stream.of(
                        loaders.stream().map(vm -> "Also billed: " + vm),
                        backups.stream()
                                .map(backup -> "Also billed: the backup " + backup.id() + " of the unfinished copy "
                                        + MessageText.visible(CopyBackups.copyName(backup))),
                        warnings.stream().map(warning -> "Warning: " + warning))
                .flatMap(lines -> lines);
    }

    /** One dataset of a listing. Immutable. */
    public static final class Entry {
        private final Dataset dataset;
        private final boolean sealed;
        private final int volumes;
        private final Optional<String> parentId;
        private final List<Share> shares;
        private final List<String> otherInstanceIds;
        private final BigDecimal costPerMonth;

        private Entry(List<Volume> parts, List<Share> allShares, List<Attachment> others, Prices prices) {
            Volume first = parts.get(0);
            Set<String> ids = parts.stream().map(Volume::id).collect(Collectors.toSet());
            dataset = Dataset.of(first);
            sealed = parts.stream().allMatch(DatasetRepository::sealed);
            volumes = parts.size();
            parentId = DatasetTags.originalOf(first).or(() -> Optional.ofNullable(first.sourceVolumeId()));
            shares = allShares.stream()
                    .filter(share -> share.datasetId().equals(dataset.id()))
                    .toList();
            otherInstanceIds = others.stream()
                    .filter(held -> ids.contains(held.volumeId()))
                    .map(Attachment::instanceId)
                    .distinct()
                    .toList();
            costPerMonth = prices.perMonth(parts.stream().map(VolumeLimits::of));
        }

        /** The dataset, which {@link OciStorage#delete} takes also if it is not sealed. */
        public Dataset dataset() {
            return dataset;
        }

        /** False while its load or copy is running, or after that has failed. */
        public boolean sealed() {
            return sealed;
        }

        /** The OCID of the dataset that it is a revision of or, for a copy, of the original. That may have been deleted. */
        public Optional<String> parentId() {
            return parentId;
        }

        /** Its shares, in this compartment and in those given to {@code addCompartments}. */
        public List<Share> shares() {
            return shares;
        }

        /** The OCIDs of the instances that it is attached to outside any share, such as a loader. */
        public List<String> otherInstanceIds() {
            return otherInstanceIds;
        }

        /** What its own volumes cost in US dollars for a month of 744 hours. */
        public BigDecimal costPerMonth() {
            return costPerMonth;
        }

        /** The dataset and its state. */
        @Override
        public String toString() {
            return dataset + ", " + state();
        }

        private String state() {
            return (sealed ? "sealed" : "UNSEALED")
                    + (volumes == dataset.parts() ? "" : ", " + volumes + " of " + dataset.parts() + " parts");
        }

        private String users() {
            List<String> users =
                    new ArrayList<>(shares.stream().map(Share::name).toList());
            if (!otherInstanceIds.isEmpty()) {
                users.add(MessageText.count(otherInstanceIds.size(), "instance"));
            }
            return users.isEmpty() ? "-" : String.join(", ", users);
        }
    }
}

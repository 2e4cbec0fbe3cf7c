package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.SIZE;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;
import static dev.fanfleet.json.internal.read.Scalars.TIME;
import static dev.fanfleet.json.internal.read.Scalars.WHOLE_NUMBER;

import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.json.internal.read.Containers;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import dev.fanfleet.oci.storage.CopyPlan;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetCopy;
import dev.fanfleet.oci.storage.DatasetListing;
import dev.fanfleet.oci.storage.Estimate;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.MultiattachPlan;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.OciStorage;
import dev.fanfleet.oci.storage.OciSupply;
import dev.fanfleet.oci.storage.PlannedVolume;
import dev.fanfleet.oci.storage.Share;
import dev.fanfleet.oci.storage.SweepPlan;
import dev.fanfleet.oci.storage.UnreachableNodes;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** Descriptions of volumes and shares, and their plans. This class is loaded only where their module is present. */
public final class StorageTypes {
    private static final String ANY_COMPARTMENT = "ocid1.compartment.oc1..any";

    private static final Description<Dataset, Dataset.Builder> DATASET = new Description<>(
                    Dataset.class, required -> Dataset.builder(), Dataset.Builder::build)
            .required("id", TEXT, Dataset::id, Dataset.Builder::id)
            .required("name", TEXT, Dataset::name, Dataset.Builder::name)
            .required("compartmentId", TEXT, Dataset::compartmentId, Dataset.Builder::compartmentId)
            .required("availabilityDomain", TEXT, Dataset::availabilityDomain, Dataset.Builder::availabilityDomain)
            .required("size", SIZE, Dataset::size, Dataset.Builder::size)
            .required("parts", WHOLE_NUMBER, Dataset::parts, Dataset.Builder::parts)
            .required("vpusPerGb", WHOLE_NUMBER, Dataset::vpusPerGb, Dataset.Builder::vpusPerGb)
            .required("created", Scalars.INSTANT, Dataset::created, Dataset.Builder::created);

    private final Optional<OciStorage> storage;

    public StorageTypes(Optional<OciStorage> storage) {
        this.storage = storage;
    }

    /** These types and all others. */
    public Types withOthers() {
        ValueReader<Dataset> dataset = Containers.shortOrLong(
                Scalars.word("string")
                        .map(id ->
                                storage("is an OCID, which must be looked up").dataset(id)),
                DATASET);
        Description<Multiattach, Multiattach.Builder> multiattach = multiattach(dataset);
        Types types = Types.withoutStorage(
                multiattach.map(share -> storage("becomes a supply").supply(share)));
        types.single(Dataset.class, dataset, DATASET::valuesOf);
        types.writtenAs(OciSupply.class, OciSupply::multiattach);
        LoadTypes.addTo(types);
        types.description(
                multiattach,
                Multiattach.builder()
                        .name("any")
                        .dataset(anyDataset())
                        .nodes(Nodes.granted(ANY_COMPARTMENT))
                        .build());
        types.description(
                copy(dataset),
                DatasetCopy.builder()
                        .source(anyDataset())
                        .name("copy")
                        .availabilityDomain("Any:PHX-AD-2")
                        .build(),
                "compartment",
                "vpusPerGb");
        NodesType.addTo(types);
        addOutputs(types);
        return types;
    }

    private static Description<Multiattach, Multiattach.Builder> multiattach(ValueReader<Dataset> dataset) {
        return new Description<>(Multiattach.class, required -> Multiattach.builder(), Multiattach.Builder::build)
                .required("name", TEXT, Multiattach::name, Multiattach.Builder::name)
                .required("dataset", dataset, Multiattach::dataset, Multiattach.Builder::dataset)
                .required("nodes", NodesType.NODES, Multiattach::nodes, Multiattach.Builder::nodes)
                .field("mountAt", TEXT, Multiattach::mountAt, Multiattach.Builder::mountAt)
                .field("mountByHand", FLAG, Multiattach::mountByHand, Multiattach.Builder::mountByHand)
                .field(
                        "readersPerVolume",
                        WHOLE_NUMBER,
                        Multiattach::readersPerVolume,
                        Multiattach.Builder::readersPerVolume)
                .field(
                        "minThroughputPerNode",
                        WHOLE_NUMBER,
                        Multiattach::minThroughputPerNode,
                        Multiattach.Builder::minThroughputPerNode)
                .field("tuneClones", FLAG, Multiattach::tuneClones, Multiattach.Builder::tuneClones)
                .field("cloneVpusPerGb", WHOLE_NUMBER, Multiattach::cloneVpusPerGb, Multiattach.Builder::cloneVpusPerGb)
                .field("cloneSize", SIZE, Multiattach::cloneSize, Multiattach.Builder::cloneSize)
                .field("attachSource", FLAG, Multiattach::attachSource, Multiattach.Builder::attachSource)
                .field("waitForHydration", FLAG, Multiattach::waitForHydration, Multiattach.Builder::waitForHydration)
                .field("cloneCompartment", TEXT, Multiattach::cloneCompartment, Multiattach.Builder::cloneCompartment)
                .field("device", TEXT, Multiattach::device, Multiattach.Builder::device)
                .field("iscsiOnVms", FLAG, Multiattach::iscsiOnVms, Multiattach.Builder::iscsiOnVms)
                .field("chap", FLAG, Multiattach::chap, Multiattach.Builder::chap)
                .field("agentLogin", FLAG, Multiattach::agentLogin, Multiattach.Builder::agentLogin)
                .field(
                        "requireEncryptionInTransit",
                        FLAG,
                        Multiattach::requireEncryptionInTransit,
                        Multiattach.Builder::requireEncryptionInTransit)
                .field("allowShrink", FLAG, Multiattach::allowShrink, Multiattach.Builder::allowShrink)
                .field(
                        "unreachableNodes",
                        Scalars.oneOf(UnreachableNodes.class),
                        Multiattach::unreachableNodes,
                        Multiattach.Builder::unreachableNodes)
                .field("maxFailedNodes", WHOLE_NUMBER, Multiattach::maxFailedNodes, Multiattach.Builder::maxFailedNodes)
                .field("expireAfter", TIME, Multiattach::expireAfter, Multiattach.Builder::expireAfter)
                .map("cloneTags", TEXT, Multiattach::cloneTags, builder -> builder::putCloneTag)
                .map("cloneDefinedTags", TEXT, Multiattach::cloneDefinedTags, builder -> builder::putCloneDefinedTag);
    }

    private static Description<DatasetCopy, DatasetCopy.Builder> copy(ValueReader<Dataset> dataset) {
        return new Description<>(DatasetCopy.class, required -> DatasetCopy.builder(), DatasetCopy.Builder::build)
                .required("source", dataset, DatasetCopy::source, DatasetCopy.Builder::source)
                .required("name", TEXT, DatasetCopy::name, DatasetCopy.Builder::name)
                .required(
                        "availabilityDomain",
                        TEXT,
                        DatasetCopy::availabilityDomain,
                        DatasetCopy.Builder::availabilityDomain)
                .field("region", TEXT, DatasetCopy::region, DatasetCopy.Builder::region)
                .field("compartment", TEXT, DatasetCopy::compartment, DatasetCopy.Builder::compartment)
                .field("vpusPerGb", WHOLE_NUMBER, DatasetCopy::vpusPerGb, DatasetCopy.Builder::vpusPerGb)
                .field("kmsKeyId", TEXT, DatasetCopy::kmsKeyId, DatasetCopy.Builder::kmsKeyId)
                .field("oracleManagedKey", FLAG, DatasetCopy::oracleManagedKey, DatasetCopy.Builder::oracleManagedKey)
                .map("definedTags", TEXT, DatasetCopy::definedTags, builder -> builder::putDefinedTag)
                .field("timeLimit", TIME, DatasetCopy::timeLimit, DatasetCopy.Builder::timeLimit);
    }

    private static void addOutputs(Types types) {
        types.output(CopyPlan.class)
                .with("costPerMonth", CopyPlan::costPerMonth)
                .with("text", CopyPlan::toString);
        types.output(DatasetListing.Entry.class)
                .with("dataset", DatasetListing.Entry::dataset)
                .with("sealed", DatasetListing.Entry::sealed)
                .with("parentId", DatasetListing.Entry::parentId)
                .with("shares", DatasetListing.Entry::shares)
                .with("otherInstanceIds", DatasetListing.Entry::otherInstanceIds)
                .with("costPerMonth", DatasetListing.Entry::costPerMonth);
        types.output(DatasetListing.class)
                .with("entries", DatasetListing::entries)
                .with("loaderIds", DatasetListing::loaderIds)
                .with("backupIds", DatasetListing::backupIds)
                .with("costPerMonth", DatasetListing::costPerMonth);
        types.output(Estimate.class)
                .with("parts", Estimate::parts)
                .with("datasetSize", Estimate::datasetSize)
                .with("readers", Estimate::readers)
                .with("rounds", Estimate::rounds)
                .with("throughputPerNode", Estimate::throughputPerNode)
                .with("iopsPerNode", Estimate::iopsPerNode)
                .with("readTime", Estimate::readTime)
                .with("totalCapacity", Estimate::totalCapacity)
                .with("costPerHour", Estimate::costPerHour)
                .with("cloneCostPerHour", Estimate::cloneCostPerHour)
                .with("savingPerHour", Estimate::savingPerHour);
        types.output(PlannedVolume.class)
                .with("name", PlannedVolume::name)
                .with("part", PlannedVolume::part)
                .with("id", PlannedVolume::id)
                .with("parent", PlannedVolume::parent)
                .with("round", PlannedVolume::round)
                .with("size", PlannedVolume::size)
                .with("vpusPerGb", PlannedVolume::vpusPerGb)
                .with("keptNodes", PlannedVolume::keptNodes)
                .with("newNodes", PlannedVolume::newNodes);
        types.output(MultiattachPlan.class)
                .with("fingerprint", MultiattachPlan::fingerprint)
                .with("hasChanges", MultiattachPlan::hasChanges)
                .with("multiattach", MultiattachPlan::multiattach)
                .with("estimate", MultiattachPlan::estimate)
                .with("volumes", MultiattachPlan::volumes)
                .with("removals", MultiattachPlan::removals)
                .with("leftOut", MultiattachPlan::leftOut)
                .with("warnings", MultiattachPlan::warnings);
        types.output(Share.class)
                .with("name", Share::name)
                .with("datasetId", Share::datasetId)
                .with("nodeIds", Share::nodeIds)
                .with("cloneIds", Share::cloneIds)
                .with("leftOut", Share::leftOut)
                .with("age", Share::age)
                .with("expiry", Share::expiry)
                .with("costPerHour", Share::costPerHour);
        types.output(SweepPlan.class)
                .with("removable", SweepPlan::removable)
                .with("removableLoaderIds", SweepPlan::removableLoaderIds)
                .with(
                        "kept",
                        plan -> plan.kept().entrySet().stream()
                                .map(kept -> Map.of("share", kept.getKey(), "reason", kept.getValue()))
                                .toList());
    }

    private OciStorage storage(String why) {
        return storage.orElseThrow(() -> new InvalidValueException(why + ", so read this with OciJson"));
    }

    private static Dataset anyDataset() {
        return Dataset.builder()
                .id("ocid1.volume.oc1..any")
                .name("any")
                .compartmentId(ANY_COMPARTMENT)
                .availabilityDomain("Any:PHX-AD-1")
                .size(Size.gibibytes(50))
                .parts(1)
                .vpusPerGb(10)
                .created(Instant.EPOCH)
                .build();
    }
}

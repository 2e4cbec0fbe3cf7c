package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.PATH;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;
import static dev.fanfleet.json.internal.read.Scalars.TIME;
import static dev.fanfleet.json.internal.read.Scalars.WHOLE_NUMBER;

import dev.fanfleet.core.DatasetSupply;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.internal.text.MessageText;
import dev.fanfleet.json.internal.read.Containers;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.preflight.Check;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Profiles;
import dev.fanfleet.launch.preflight.WmlAccelerator;
import dev.fanfleet.launch.run.Run;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A run and its preflight. Checks are code, so a file can only name the ready profiles. */
final class RunTypes {
    private static final List<Profile> PROFILES =
            List.of(new Profile("gpuCluster", Profiles.gpuCluster()), new Profile("gpuHealth", Profiles.gpuHealth()));

    private static final Description<Preflight, Preflight.Builder> PREFLIGHT = new Description<>(
                    Preflight.class, required -> Preflight.builder(), Preflight.Builder::build)
            .required(
                    "checks",
                    Containers.listOf(Scalars.oneOf(PROFILES, Profile::name)),
                    RunTypes::profileNames,
                    (builder, profiles) -> profiles.forEach(profile -> builder.addChecks(profile.checks())))
            .map("addresses", TEXT, Preflight::addresses, builder -> builder::putAddress)
            .field("probeTimeLimit", TIME, Preflight::probeTimeLimit, Preflight.Builder::probeTimeLimit)
            .field("checkTimeLimit", TIME, Preflight::checkTimeLimit, Preflight.Builder::checkTimeLimit)
            .field("parallelism", WHOLE_NUMBER, Preflight::parallelism, Preflight.Builder::parallelism);

    private static final Description<WmlAccelerator, WmlAccelerator.Builder> WML_ACCELERATOR = new Description<>(
                    WmlAccelerator.class, required -> WmlAccelerator.builder(), WmlAccelerator.Builder::build)
            .field("administrator", TEXT, WmlAccelerator::administrator, WmlAccelerator.Builder::administrator)
            .list("managementHosts", TEXT, WmlAccelerator::managementHosts, WmlAccelerator.Builder::addManagementHosts)
            .field("sharedDirectory", TEXT, WmlAccelerator::sharedDirectory, WmlAccelerator.Builder::sharedDirectory)
            .field("resultDirectory", TEXT, WmlAccelerator::resultDirectory, WmlAccelerator.Builder::resultDirectory)
            .field("dataDirectory", TEXT, WmlAccelerator::dataDirectory, WmlAccelerator.Builder::dataDirectory)
            .field("installed", FLAG, WmlAccelerator::installed, WmlAccelerator.Builder::installed);

    private record Profile(String name, List<Check> checks) {}

    private RunTypes() {}

    static void addTo(Types types, ValueReader<DatasetSupply> supply) {
        types.description(
                WML_ACCELERATOR,
                WmlAccelerator.builder().addManagementHosts("any").build(),
                "managementHosts",
                "resultDirectory",
                "dataDirectory");
        types.description(
                PREFLIGHT, Preflight.builder().addChecks(Profiles.gpuCluster()).build());
        types.description(
                new Description<>(Run.class, required -> Run.builder(), Run.Builder::build)
                        .required("name", TEXT, Run::name, Run.Builder::name)
                        .required("launch", LaunchTypes.LAUNCH, Run::launch, Run.Builder::launch)
                        .list("datasets", supply, Run::datasets, Run.Builder::addDatasets)
                        .list("upload", PATH, Run::uploads, Run.Builder::upload)
                        .list("uploadExclusions", TEXT, Run::uploadExclusions, Run.Builder::addUploadExclusions)
                        .map("download", PATH, Run::downloads, builder -> builder::download)
                        .field("retries", WHOLE_NUMBER, Run::retries, Run.Builder::retries)
                        .field("clusterRetries", WHOLE_NUMBER, Run::clusterRetries, Run.Builder::clusterRetries)
                        .field("retryPause", TIME, Run::retryPause, Run.Builder::retryPause)
                        .field("silenceLimit", TIME, Run::silenceLimit, Run.Builder::silenceLimit)
                        .field("preflight", PREFLIGHT, Run::preflight, Run.Builder::preflight),
                Run.builder()
                        .name("any")
                        .launch(Launch.builder()
                                .command("any")
                                .workingDirectory("/any")
                                .build())
                        .build());
    }

    private static List<String> profileNames(Preflight preflight) {
        List<String> names = new ArrayList<>();
        List<Check> rest = new ArrayList<>(preflight.checks());
        while (!rest.isEmpty()) {
            Profile next = PROFILES.stream()
                    .filter(profile -> Collections.indexOfSubList(rest, profile.checks()) == 0)
                    .findFirst()
                    .orElseThrow(
                            () -> new InvalidValueException(
                                    "The check "
                                            + MessageText.quoted(rest.get(0).name())
                                            + " is code, and cannot be written. Only the whole profiles gpuCluster and gpuHealth can."));
            names.add(next.name());
            rest.subList(0, next.checks().size()).clear();
        }
        return names;
    }
}

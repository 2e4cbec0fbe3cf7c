package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Containers.WORDS;
import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.NUMBER;
import static dev.fanfleet.json.internal.read.Scalars.PATH;
import static dev.fanfleet.json.internal.read.Scalars.SIZE;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;
import static dev.fanfleet.json.internal.read.Scalars.TIME;
import static dev.fanfleet.json.internal.read.Scalars.WHOLE_NUMBER;

import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import dev.fanfleet.launch.ArrayElement;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.ImagePull;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.NcclCheck;
import dev.fanfleet.launch.NcclSearch;
import dev.fanfleet.launch.SlurmOptions;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A launch and its parts, and the other descriptions of work on a cluster. */
final class LaunchTypes {
    private static final ValueReader<Container.Kind> KIND = Scalars.oneOf(Container.Kind.class);
    private static final ValueReader<Mpi> MPI = Scalars.word("string").map(Mpi::of);

    private static final Description<Marker, Marker> MARKER = new Description<>(
                    Marker.class,
                    required -> new Marker(required.get("file", TEXT), required.get("line", TEXT)),
                    marker -> marker)
            .initial("file", TEXT, Marker::file)
            .initial("line", TEXT, Marker::line);

    private static final Description<Mount, Mount.Builder> MOUNT = new Description<>(
                    Mount.class, required -> Mount.builder(), Mount.Builder::build)
            .required("dataset", TEXT, Mount::dataset, Mount.Builder::dataset)
            .required("path", TEXT, Mount::path, Mount.Builder::path)
            .list("hosts", TEXT, Mount::hosts, Mount.Builder::addHosts)
            .field("marker", MARKER, Marker::of, (builder, marker) -> builder.marker(marker.file(), marker.line()));

    private static final Description<Container, Container.Builder> CONTAINER = new Description<>(
                    Container.class, LaunchTypes::container, Container.Builder::build)
            .initial("kind", KIND, Container::kind)
            .initial("image", TEXT, Container::image)
            .field("adaptScript", TEXT, Container::adaptScript, Container.Builder::adaptScript)
            .field("runscript", FLAG, Container::runscript, Container.Builder::runscript)
            .field("cleanEnvironment", FLAG, Container::cleanEnvironment, Container.Builder::cleanEnvironment)
            .list("binds", TEXT, Container::binds, LaunchTypes::addBind)
            .list("options", TEXT, Container::options, Container.Builder::addOptions);

    private static final Description<ArrayElement, ArrayElement.Builder> ELEMENT = new Description<>(
                    ArrayElement.class, required -> ArrayElement.builder(), ArrayElement.Builder::build)
            .field("arguments", WORDS, ArrayElement::arguments, ArrayElement.Builder::addArguments)
            .map("environment", TEXT, ArrayElement::environment, builder -> builder::putEnvironment);

    private static final Description<SlurmOptions, SlurmOptions.Builder> SLURM = new Description<>(
                    SlurmOptions.class, required -> SlurmOptions.builder(), SlurmOptions.Builder::build)
            .field("account", TEXT, SlurmOptions::account, SlurmOptions.Builder::account)
            .field("partition", TEXT, SlurmOptions::partition, SlurmOptions.Builder::partition)
            .field("qos", TEXT, SlurmOptions::qos, SlurmOptions.Builder::qos)
            .field("reservation", TEXT, SlurmOptions::reservation, SlurmOptions.Builder::reservation)
            .field("constraint", TEXT, SlurmOptions::constraint, SlurmOptions.Builder::constraint)
            .field("exclusive", FLAG, SlurmOptions::exclusive, SlurmOptions.Builder::exclusive)
            .field("nodeList", TEXT, SlurmOptions::nodeList, SlurmOptions.Builder::nodeList)
            .field("excludedNodes", TEXT, SlurmOptions::excludedNodes, SlurmOptions.Builder::excludedNodes)
            .field("deviceResource", TEXT, SlurmOptions::deviceResource, SlurmOptions.Builder::deviceResource)
            .field("totalGpus", WHOLE_NUMBER, SlurmOptions::totalGpus, SlurmOptions.Builder::totalGpus)
            .field("mpsUnits", WHOLE_NUMBER, SlurmOptions::mpsUnits, SlurmOptions.Builder::mpsUnits)
            .field("shards", WHOLE_NUMBER, SlurmOptions::shards, SlurmOptions.Builder::shards)
            .field("array", TEXT, SlurmOptions::array, SlurmOptions.Builder::array)
            .list("elements", ELEMENT, SlurmOptions::elements, SlurmOptions.Builder::addElements)
            .list("dependencies", TEXT, SlurmOptions::dependencies, SlurmOptions.Builder::addDependencies)
            .field("warningTime", TIME, SlurmOptions::warningTime, SlurmOptions.Builder::warningTime)
            .field("requeueLimit", WHOLE_NUMBER, SlurmOptions::requeueLimit, SlurmOptions.Builder::requeueLimit)
            .field("timeOutIfWarned", FLAG, SlurmOptions::timeOutIfWarned, SlurmOptions.Builder::timeOutIfWarned)
            .list("sbatchOptions", TEXT, SlurmOptions::sbatchOptions, SlurmOptions.Builder::addSbatchOptions)
            .list("srunOptions", TEXT, SlurmOptions::srunOptions, SlurmOptions.Builder::addSrunOptions);

    static final Description<Launch, Launch.Builder> LAUNCH = new Description<>(
                    Launch.class, required -> Launch.builder(), Launch.Builder::build)
            .field("name", TEXT, Launch::name, Launch.Builder::name)
            .field("command", WORDS, launch -> words(launch, false), Launch.Builder::command)
            .field("torchrun", WORDS, launch -> words(launch, true), Launch.Builder::torchrun)
            .oneOf("command", "torchrun")
            .field("nodes", WHOLE_NUMBER, Launch::nodes, Launch.Builder::nodes)
            .field("tasksPerNode", WHOLE_NUMBER, Launch::tasksPerNode, Launch.Builder::tasksPerNode)
            .field("cpusPerTask", WHOLE_NUMBER, Launch::cpusPerTask, Launch.Builder::cpusPerTask)
            .field("memoryPerNode", SIZE, Launch::memoryPerNode, Launch.Builder::memoryPerNode)
            .field("timeLimit", TIME, Launch::timeLimit, Launch.Builder::timeLimit)
            .field("devices", DeviceTypes.SELECTOR, Launch::devices, Launch.Builder::devices)
            .field("devicesPerTask", DeviceTypes.SELECTOR, Launch::devicesPerTask, Launch.Builder::devicesPerTask)
            .field("pinDevices", FLAG, Launch::pinDevices, Launch.Builder::pinDevices)
            .field("mps", DeviceTypes.MPS, Launch::mps, Launch.Builder::mps)
            .field("mpi", MPI, Launch::mpi, Launch.Builder::mpi)
            .list("modules", TEXT, Launch::modules, Launch.Builder::addModules)
            .list("setupLines", TEXT, Launch::setupLines, Launch.Builder::addSetupLines)
            .field("container", CONTAINER, Launch::container, Launch.Builder::container)
            .list("mounts", MOUNT, Launch::mounts, Launch.Builder::addMounts)
            .field("confineToMounts", FLAG, Launch::confineToMounts, Launch.Builder::confineToMounts)
            .map("environment", TEXT, Launch::environment, builder -> builder::putEnvironment)
            .field("workingDirectory", TEXT, Launch::workingDirectory, Launch.Builder::workingDirectory)
            .field("outputFile", TEXT, Launch::outputFile, Launch.Builder::outputFile)
            .field("errorFile", TEXT, Launch::errorFile, Launch.Builder::errorFile)
            .field("rankLabels", FLAG, Launch::rankLabels, Launch.Builder::rankLabels)
            .field("rankLogs", FLAG, Launch::rankLogs, Launch.Builder::rankLogs)
            .field("slurm", SLURM, Launch::slurm, Launch.Builder::slurm);

    private static final Description<ImagePull, ImagePull.Builder> IMAGE_PULL = new Description<>(
                    ImagePull.class, required -> ImagePull.builder(), ImagePull.Builder::build)
            .required("source", TEXT, ImagePull::source, ImagePull.Builder::source)
            .required("directory", TEXT, ImagePull::directory, ImagePull.Builder::directory)
            .list("modules", TEXT, ImagePull::modules, ImagePull.Builder::addModules)
            .list("options", TEXT, ImagePull::options, ImagePull.Builder::addOptions)
            .field("timeLimit", TIME, ImagePull::timeLimit, ImagePull.Builder::timeLimit);

    private static final Description<NcclCheck, NcclCheck.Builder> NCCL_CHECK = new Description<>(
                    NcclCheck.class, required -> NcclCheck.builder(), NcclCheck.Builder::build)
            .required("nodes", WHOLE_NUMBER, NcclCheck::nodes, NcclCheck.Builder::nodes)
            .required("gpusPerNode", WHOLE_NUMBER, NcclCheck::gpusPerNode, NcclCheck.Builder::gpusPerNode)
            .required(
                    "minPeakBusBandwidth",
                    NUMBER,
                    NcclCheck::minPeakBusBandwidth,
                    NcclCheck.Builder::minPeakBusBandwidth)
            .field("vendor", DeviceTypes.VENDOR, NcclCheck::vendor, NcclCheck.Builder::vendor)
            .field("program", TEXT, NcclCheck::program, NcclCheck.Builder::program)
            .field("largestMessage", SIZE, NcclCheck::largestMessage, NcclCheck.Builder::largestMessage);

    private static final Description<NcclSearch, NcclSearch.Builder> NCCL_SEARCH = new Description<>(
                    NcclSearch.class, required -> NcclSearch.builder(), NcclSearch.Builder::build)
            .required("check", NCCL_CHECK, NcclSearch::check, NcclSearch.Builder::check)
            .required("nodeList", TEXT, NcclSearch::nodeList, NcclSearch.Builder::nodeList)
            .field("launch", LAUNCH, NcclSearch::launch, NcclSearch.Builder::launch)
            .field("pairTimeLimit", TIME, NcclSearch::pairTimeLimit, NcclSearch.Builder::pairTimeLimit)
            .field("waitLimit", TIME, NcclSearch::waitLimit, NcclSearch.Builder::waitLimit)
            .field("parallelism", WHOLE_NUMBER, NcclSearch::parallelism, NcclSearch.Builder::parallelism);

    private static final Description<Ssh, Ssh.Builder> SSH = new Description<>(
                    Ssh.class, required -> Ssh.builder(), Ssh.Builder::build)
            .required("host", TEXT, Ssh::host, Ssh.Builder::host)
            .field("name", TEXT, Ssh::name, Ssh.Builder::name)
            .field("user", TEXT, Ssh::user, Ssh.Builder::user)
            .field("port", WHOLE_NUMBER, Ssh::port, Ssh.Builder::port)
            .field("identityFile", PATH, Ssh::identityFile, Ssh.Builder::identityFile)
            .field("knownHostsFile", PATH, Ssh::knownHostsFile, Ssh.Builder::knownHostsFile)
            .field("configFile", PATH, Ssh::configFile, Ssh.Builder::configFile)
            .field("acceptNewHostKeys", FLAG, Ssh::acceptNewHostKeys, Ssh.Builder::acceptNewHostKeys)
            .field("connectTimeLimit", TIME, Ssh::connectTimeLimit, Ssh.Builder::connectTimeLimit);

    private record Marker(String file, String line) {
        static Optional<Marker> of(Mount mount) {
            return mount.markerFile()
                    .map(file -> new Marker(file, mount.markerLine().orElseThrow()));
        }
    }

    private LaunchTypes() {}

    static void addTo(Types types) {
        types.single(Mpi.class, MPI, Mpi::plugin);
        types.writtenAs(Marker.class, MARKER::valuesOf);
        types.description(MOUNT, Mount.builder().dataset("any").path("/any").build());
        types.description(CONTAINER, Container.docker("any").build());
        types.description(ELEMENT, ArrayElement.builder().build());
        types.description(SLURM, SlurmOptions.builder().build());
        types.description(LAUNCH, Launch.builder().command("any").build());
        types.description(
                IMAGE_PULL,
                ImagePull.builder().source("docker://any").directory("/any").build());
        NcclCheck check = NcclCheck.builder()
                .nodes(2)
                .gpusPerNode(1)
                .minPeakBusBandwidth(1)
                .build();
        types.description(NCCL_CHECK, check);
        types.description(
                NCCL_SEARCH,
                NcclSearch.builder().check(check).nodeList("any[1-4]").build());
        types.description(SSH, Ssh.builder().host("any").build());
    }

    private static Optional<List<String>> words(Launch launch, boolean ofTorchrun) {
        return Optional.of(launch.command()).filter(any -> launch.usesTorchrun() == ofTorchrun);
    }

    private static Container.Builder container(Description.Required required) {
        String image = required.get("image", TEXT);
        return switch (required.get("kind", KIND)) {
            case APPTAINER -> Container.apptainer(image);
            case SINGULARITY -> Container.singularity(image);
            case PYXIS -> Container.pyxis(image);
            case DOCKER -> Container.docker(image);
        };
    }

    private static void addBind(Container.Builder container, String bind) {
        Matcher parts = Pattern.compile("([^:]*):([^:]*)(:r[ow])?").matcher(bind);
        if (!parts.matches()) {
            throw Scalars.refusal("SOURCE:TARGET or SOURCE:TARGET:ro", bind);
        }
        if (":ro".equals(parts.group(3))) {
            container.addReadOnlyBind(parts.group(1), parts.group(2));
        } else {
            container.addBind(parts.group(1), parts.group(2));
        }
    }
}

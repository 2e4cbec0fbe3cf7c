package dev.fanfleet.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fanfleet.accelerators.ComputeCapability;
import dev.fanfleet.accelerators.DeviceSelector;
import dev.fanfleet.accelerators.Link;
import dev.fanfleet.accelerators.Mps;
import dev.fanfleet.accelerators.Vendor;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Mount;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.Ssh;
import dev.fanfleet.launch.ArrayElement;
import dev.fanfleet.launch.Container;
import dev.fanfleet.launch.ImagePull;
import dev.fanfleet.launch.Launch;
import dev.fanfleet.launch.Mpi;
import dev.fanfleet.launch.NcclCheck;
import dev.fanfleet.launch.NcclSearch;
import dev.fanfleet.launch.SlurmOptions;
import dev.fanfleet.launch.preflight.Preflight;
import dev.fanfleet.launch.preflight.Profiles;
import dev.fanfleet.launch.preflight.WmlAccelerator;
import dev.fanfleet.launch.run.Run;
import dev.fanfleet.oci.storage.Bucket;
import dev.fanfleet.oci.storage.Dataset;
import dev.fanfleet.oci.storage.DatasetCopy;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.Multiattach;
import dev.fanfleet.oci.storage.Nodes;
import dev.fanfleet.oci.storage.TemporaryLoader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes valid descriptions by calling their builders' methods with random arguments, and keeping what is accepted. */
final class RandomDescriptions {
    static final String COMPARTMENT = "ocid1.compartment.oc1..aaa";
    static final Dataset DATASET = Dataset.builder()
            .id("ocid1.volume.oc1.iad.aaa")
            .name("imagenet")
            .compartmentId(COMPARTMENT)
            .availabilityDomain("Simu:PHX-AD-1")
            .size(Size.gibibytes(50))
            .parts(1)
            .vpusPerGb(10)
            .created(Instant.parse("2026-01-02T03:04:05.006Z"))
            .build();

    private static final NcclCheck CHECK =
            NcclCheck.builder().nodes(2).gpusPerNode(8).minPeakBusBandwidth(1).build();

    /** For each type, values from which to start. They cover what is chosen before there is a builder. */
    static final Map<Class<?>, List<?>> STARTS = Map.ofEntries(
            Map.entry(
                    Mount.class, List.of(Mount.builder().dataset("a").path("/a").build())),
            Map.entry(Ssh.class, List.of(Ssh.builder().host("a").build())),
            Map.entry(
                    DeviceSelector.class,
                    Vendor.values().stream()
                            .map(vendor -> DeviceSelector.builder(vendor).build())
                            .toList()),
            Map.entry(Mps.class, List.of(Mps.builder().build())),
            Map.entry(
                    Container.class,
                    Stream.of(
                                    Container.apptainer("a"),
                                    Container.singularity("b"),
                                    Container.pyxis("c"),
                                    Container.docker("d"))
                            .map(Container.Builder::build)
                            .toList()),
            Map.entry(ArrayElement.class, List.of(ArrayElement.of())),
            Map.entry(SlurmOptions.class, List.of(SlurmOptions.builder().build())),
            Map.entry(
                    Launch.class,
                    List.of(
                            Launch.builder().command("a").build(),
                            Launch.builder().command("a").workingDirectory("/a").build())),
            Map.entry(
                    ImagePull.class,
                    List.of(ImagePull.builder()
                            .source("docker://a")
                            .directory("/a")
                            .build())),
            Map.entry(NcclCheck.class, List.of(CHECK)),
            Map.entry(
                    NcclSearch.class,
                    List.of(NcclSearch.builder().check(CHECK).nodeList("a[1-4]").build())),
            Map.entry(
                    Preflight.class,
                    List.of(
                            Preflight.builder().addChecks(Profiles.gpuCluster()).build(),
                            Preflight.builder()
                                    .addChecks(Profiles.gpuHealth())
                                    .addChecks(Profiles.gpuCluster())
                                    .build())),
            Map.entry(
                    Run.class,
                    List.of(Run.builder()
                            .name("a")
                            .launch(Launch.builder()
                                    .command("a")
                                    .workingDirectory("/a")
                                    .build())
                            .build())),
            Map.entry(
                    DatasetVolume.class,
                    List.of(DatasetVolume.builder()
                            .name("a")
                            .compartment(COMPARTMENT)
                            .availabilityDomain("Simu:PHX-AD-1")
                            .size(Size.gibibytes(500))
                            .build())),
            Map.entry(
                    DatasetCopy.class,
                    List.of(
                            DatasetCopy.builder()
                                    .source(DATASET)
                                    .name("copy")
                                    .availabilityDomain("Simu:PHX-AD-3")
                                    .build(),
                            DatasetCopy.builder()
                                    .source(DATASET)
                                    .name("far")
                                    .region("uk-london-1")
                                    .availabilityDomain("Simu:UK-LONDON-1-AD-1")
                                    .build())),
            Map.entry(
                    WmlAccelerator.class,
                    List.of(WmlAccelerator.builder().addManagementHosts("a").build())),
            Map.entry(
                    Bucket.class,
                    List.of(
                            Bucket.builder()
                                    .name("a")
                                    .namespace("a")
                                    .region("uk-london-1")
                                    .build(),
                            Bucket.builder()
                                    .name("a")
                                    .endpoint(URI.create("http://localhost:1"))
                                    .build())),
            Map.entry(
                    TemporaryLoader.class,
                    List.of(Loader.temporary()
                            .image("ocid1.image.oc1..a")
                            .subnet("ocid1.subnet.oc1..a")
                            .sshPublicKey("ssh-ed25519 AAAB")
                            .build())),
            Map.entry(
                    Multiattach.class,
                    List.of(Multiattach.builder()
                            .name("a")
                            .dataset(DATASET)
                            .nodes(Nodes.granted(COMPARTMENT))
                            .build())));

    /** These take code, secrets or live objects, and have tests of their own. */
    private static final Set<String> NOT_DATA =
            Set.of("listener", "keys", "addChecks", "addDatasets", "afterSuccessOf", "afterEndOf");

    private static final List<?> VALUES = List.of(
            "b",
            "1.10",
            "no",
            "null",
            "*x",
            "~",
            "007",
            "é \"$x\" #: {y}",
            "/data",
            "/data/x y",
            "0-1",
            "gpu",
            "gpu-[1-8]",
            "1g.5gb",
            "--comment=x",
            "afterok:7",
            "a.b",
            "docker://b",
            "GPU-8a1f0c52-1111-2222-3333-444455556666",
            "/dev/oracleoci/oraclevdc",
            "ocid1.compartment.oc1..bbb",
            "ocid1.key.oc1.iad.a.b",
            "Simu:PHX-AD-2",
            "us-ashburn-1",
            "ocid1.image.oc1..b",
            "ocid1.subnet.oc1..b",
            "ocid1.networksecuritygroup.oc1..b",
            "ssh-ed25519 AAAC me",
            "VM.Standard3.Flex",
            URI.create("https://localhost"),
            0,
            1,
            2,
            4,
            20,
            0.1,
            350.0,
            true,
            false,
            Size.gibibytes(100),
            Size.mebibytes(1536),
            Size.bytes(1_000_000_001),
            Duration.ofMinutes(90),
            Duration.ofSeconds(90_061),
            Duration.ofNanos(1_500_000_001),
            Path.of("src"),
            Path.of("/x/y z"),
            ComputeCapability.of(8, 10),
            Link.PXB,
            Link.nvLink(4),
            Link.xgmi(1),
            Link.xgmi(2),
            Mpi.PMIX,
            Mpi.of("pmix_v4"),
            Dataset.builder()
                    .id("ocid1.volume.oc1.iad.bbb")
                    .name("7")
                    .compartmentId(COMPARTMENT)
                    .availabilityDomain("Simu:PHX-AD-1")
                    .size(Size.tebibytes(4))
                    .parts(2)
                    .vpusPerGb(0)
                    .created(Instant.EPOCH)
                    .build(),
            Nodes.instances(List.of("i", "j")),
            Nodes.instancePool(COMPARTMENT, "p"),
            Nodes.clusterNetwork(COMPARTMENT, "n"),
            Nodes.computeCluster(COMPARTMENT, "c"),
            Nodes.named(COMPARTMENT, List.of("gpu-1", "10.0.0.2")));

    private final Random random;
    private final Set<String> used = new HashSet<>();

    RandomDescriptions(long seed) {
        this.random = new Random(seed);
    }

    Object next(Class<?> type) {
        return next(type, 30);
    }

    /** The builder's methods that have not yet changed a value. */
    List<String> unusedMethods(Class<?> type) {
        return methods(type).stream()
                .map(RandomDescriptions::name)
                .filter(name -> !used.contains(name))
                .toList();
    }

    private Object next(Class<?> type, int calls) {
        List<Method> methods = methods(type);
        Object value = any(STARTS.get(type));
        for (int call = 0; call < calls; call++) {
            value = change(type, value, any(methods));
        }
        return value;
    }

    private Object change(Class<?> type, Object value, Method method) {
        try {
            Object builder = type.getMethod("toBuilder").invoke(value);
            method.invoke(
                    builder,
                    Stream.of(method.getParameterTypes()).map(this::argument).toArray());
            Object changed = builder.getClass().getMethod("build").invoke(builder);
            if (!changed.equals(value)) {
                used.add(name(method));
            }
            return changed;
        } catch (ReflectiveOperationException e) {
            assertThat(e).as("%s", method).hasCauseInstanceOf(InvalidValueException.class);
            return value;
        }
    }

    private Object argument(Class<?> type) {
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), 1 + random.nextInt(2));
            IntStream.range(0, Array.getLength(array))
                    .forEach(index -> Array.set(array, index, argument(type.getComponentType())));
            return array;
        }
        if (STARTS.containsKey(type)) {
            return next(type, 2);
        }
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        List<?> choices = type.isEnum()
                ? List.of(type.getEnumConstants())
                : type == Vendor.class
                        ? Vendor.values()
                        : VALUES.stream().filter(boxed::isInstance).toList();
        assertThat(choices).as("values of %s", type).isNotEmpty();
        return any(choices);
    }

    /** Overloads that take a collection are left out, if there is another. */
    private static List<Method> methods(Class<?> type) {
        Class<?> builder = Stream.of(type.getClasses())
                .filter(inner -> inner.getSimpleName().equals("Builder"))
                .findAny()
                .orElseThrow();
        Comparator<Method> collectionsLast =
                Comparator.comparing(method -> method.toString().matches(".*(Iterable|Map)\\)"));
        Set<String> names = new HashSet<>(NOT_DATA);
        return Stream.of(builder.getMethods())
                .filter(method -> method.getReturnType() == builder)
                .sorted(collectionsLast.thenComparing(Method::toString))
                .filter(method -> names.add(method.getName()))
                .toList();
    }

    private static String name(Method method) {
        return method.getDeclaringClass().getName() + "." + method.getName();
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

package dev.fanfleet.json.internal.types;

import static dev.fanfleet.json.internal.read.Containers.WORDS;
import static dev.fanfleet.json.internal.read.Scalars.FLAG;
import static dev.fanfleet.json.internal.read.Scalars.PATH;
import static dev.fanfleet.json.internal.read.Scalars.SIZE;
import static dev.fanfleet.json.internal.read.Scalars.TEXT;
import static dev.fanfleet.json.internal.read.Scalars.TIME;
import static dev.fanfleet.json.internal.read.Scalars.WHOLE_NUMBER;

import dev.fanfleet.core.Command;
import dev.fanfleet.core.InvalidValueException;
import dev.fanfleet.core.Size;
import dev.fanfleet.core.internal.value.Require;
import dev.fanfleet.json.internal.read.Containers;
import dev.fanfleet.json.internal.read.Description;
import dev.fanfleet.json.internal.read.Scalars;
import dev.fanfleet.json.internal.read.ValueReader;
import dev.fanfleet.oci.storage.Bucket;
import dev.fanfleet.oci.storage.Content;
import dev.fanfleet.oci.storage.DatasetVolume;
import dev.fanfleet.oci.storage.Loader;
import dev.fanfleet.oci.storage.TemporaryLoader;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a load takes: the volume, the loader and the content. */
final class LoadTypes {
    private static final ValueReader<URI> ADDRESS = Scalars.word("string").map(LoadTypes::address);

    private static final Description<DatasetVolume, DatasetVolume.Builder> VOLUME = new Description<>(
                    DatasetVolume.class, required -> DatasetVolume.builder(), DatasetVolume.Builder::build)
            .required("name", TEXT, DatasetVolume::name, DatasetVolume.Builder::name)
            .required("compartment", TEXT, DatasetVolume::compartment, DatasetVolume.Builder::compartment)
            .required(
                    "availabilityDomain",
                    TEXT,
                    DatasetVolume::availabilityDomain,
                    DatasetVolume.Builder::availabilityDomain)
            .required("size", SIZE, DatasetVolume::size, DatasetVolume.Builder::size)
            .field("parts", WHOLE_NUMBER, DatasetVolume::parts, DatasetVolume.Builder::parts)
            .field("vpusPerGb", WHOLE_NUMBER, DatasetVolume::vpusPerGb, DatasetVolume.Builder::vpusPerGb)
            .field("kmsKeyId", TEXT, DatasetVolume::kmsKeyId, DatasetVolume.Builder::kmsKeyId)
            .field(
                    "fileSystem",
                    Scalars.oneOf(DatasetVolume.FileSystem.class),
                    DatasetVolume::fileSystem,
                    DatasetVolume.Builder::fileSystem)
            .map("tags", TEXT, DatasetVolume::tags, builder -> builder::putTag)
            .map("definedTags", TEXT, DatasetVolume::definedTags, builder -> builder::putDefinedTag);

    private static final Description<TemporaryLoader, TemporaryLoader.Builder> TEMPORARY = new Description<>(
                    TemporaryLoader.class, required -> Loader.temporary(), TemporaryLoader.Builder::build)
            .required("image", TEXT, TemporaryLoader::image, TemporaryLoader.Builder::image)
            .required("subnet", TEXT, TemporaryLoader::subnet, TemporaryLoader.Builder::subnet)
            .required("sshPublicKey", TEXT, TemporaryLoader::sshPublicKey, TemporaryLoader.Builder::sshPublicKey)
            .field("shape", TEXT, TemporaryLoader::shape, TemporaryLoader.Builder::shape)
            .field("ocpus", WHOLE_NUMBER, TemporaryLoader::ocpus, TemporaryLoader.Builder::ocpus)
            .field("memory", SIZE, TemporaryLoader::memory, TemporaryLoader.Builder::memory)
            .field("publicIp", FLAG, TemporaryLoader::publicIp, TemporaryLoader.Builder::publicIp)
            .field("compartment", TEXT, TemporaryLoader::compartment, TemporaryLoader.Builder::compartment)
            .list(
                    "networkSecurityGroups",
                    TEXT,
                    TemporaryLoader::networkSecurityGroups,
                    TemporaryLoader.Builder::addNetworkSecurityGroups)
            .map("definedTags", TEXT, TemporaryLoader::definedTags, builder -> builder::putDefinedTag)
            .field(
                    "legacyMetadataEndpoints",
                    FLAG,
                    TemporaryLoader::legacyMetadataEndpoints,
                    TemporaryLoader.Builder::legacyMetadataEndpoints);

    private static final Description<Bucket, Bucket.Builder> BUCKET = new Description<>(
                    Bucket.class, required -> Bucket.builder(), Bucket.Builder::build)
            .required("name", TEXT, Bucket::name, Bucket.Builder::name)
            .field("prefix", TEXT, Bucket::prefix, Bucket.Builder::prefix)
            .field("namespace", TEXT, Bucket::namespace, Bucket.Builder::namespace)
            .field("endpoint", ADDRESS, Bucket::endpoint, Bucket.Builder::endpoint)
            .field("region", TEXT, Bucket::region, Bucket.Builder::region)
            .field("rclone", PATH, Bucket::rclone, Bucket.Builder::rclone);

    private static final Description<Content, Parts> CONTENT = new Description<>(
                    Content.class, required -> new Parts(), Parts::build)
            .field("directory", PATH.map(Content::directory), Content::localDirectory, Parts::origin)
            .field("directoryOnLoader", TEXT.map(Content::directoryOnLoader), Content::loaderDirectory, Parts::origin)
            .field("bucket", BUCKET.map(Content::bucket), Content::sourceBucket, Parts::origin)
            .field(
                    "command",
                    WORDS.map(words -> Content.command(command(words))),
                    content -> content.loaderCommand().map(LoadTypes::words),
                    Parts::origin)
            .oneOf("directory", "directoryOnLoader", "bucket", "command")
            .field("mirrored", FLAG, Content::isMirrored, (parts, mirrored) -> parts.mirrored = mirrored)
            .field("timeLimit", TIME, Content::timeLimit, (parts, limit) -> parts.timeLimit = Optional.of(limit));

    /** Content has no builder. */
    private static final class Parts {
        private Optional<Content> origin = Optional.empty();
        private Optional<Duration> timeLimit = Optional.empty();
        private boolean mirrored;

        void origin(Content content) {
            origin = Optional.of(content);
        }

        Content build() {
            Content content = mirrored ? origin.orElseThrow().mirrored() : origin.orElseThrow();
            return timeLimit.map(content::withTimeLimit).orElse(content);
        }
    }

    private LoadTypes() {}

    static void addTo(Types types) {
        types.description(
                VOLUME,
                DatasetVolume.builder()
                        .name("any")
                        .compartment("ocid1.compartment.oc1..any")
                        .availabilityDomain("Any:PHX-AD-1")
                        .size(Size.gibibytes(50))
                        .build());
        types.description(
                TEMPORARY,
                Loader.temporary()
                        .image("ocid1.image.oc1..any")
                        .subnet("ocid1.subnet.oc1..any")
                        .sshPublicKey("ssh-ed25519 AAAA")
                        .build());
        types.single(
                Loader.class,
                Containers.shortOrLong(Scalars.word("string").map(Loader::instance), TEMPORARY.map(loader -> loader)),
                loader -> loader.instanceId().orElseThrow());
        types.description(CONTENT, Content.directoryOnLoader("/any"));
        types.single(Bucket.class, BUCKET, bucket -> {
            Require.that(
                    !bucket.hasKeys(), "a bucket", bucket, "must have no keys to be written, since they are secret");
            return BUCKET.valuesOf(bucket);
        });
    }

    private static Command command(List<String> words) {
        Require.that(!words.isEmpty(), "command", words, "must name a program");
        return Command.builder(words.get(0))
                .addArguments(words.subList(1, words.size()))
                .build();
    }

    private static List<String> words(Command command) {
        List<String> words = Stream.concat(Stream.of(command.program()), command.arguments().stream())
                .toList();
        Command plain = command(words);
        Require.that(
                command.equals(plain) && command.input().equals(plain.input()),
                "a command",
                command.program(),
                "must have only arguments to be written");
        return words;
    }

    private static URI address(String word) {
        try {
            return URI.create(word);
        } catch (IllegalArgumentException e) {
            throw new InvalidValueException("must be a URL"); // not shown, since it may hold a password
        }
    }
}

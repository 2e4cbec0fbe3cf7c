package dev.fanfleet.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackupRulesTest extends Fixture {
    private static final String KEY = "ocid1.key.oc1.phx.vault.key";
    private static final String REGION = "us-ashburn-1";

    @Test
    void aVolumeHasOneBackupInProgressAndCannotBeDeletedMeanwhile() {
        takes(Transition.BACKUP, 10);
        String backup = backUp(volume).id();

        assertThat(backUp(volume).outcome()).isEqualTo("409 Conflict");
        assertThat(delete("volumes/" + volume).outcome()).isEqualTo("409 Conflict");
        assertThat(delete("volumeBackups/" + backup).outcome()).isEqualTo("409 IncorrectState");
        assertThat(restore(backup).outcome()).isEqualTo("409 IncorrectState");
        pass(10);
        assertThat(delete("volumes/" + volume).outcome()).isEqualTo("204");
        assertThat(restore(backup).outcome()).isEqualTo("200");
    }

    @Test
    void aRestoreInAnyDomainTakesTheTagsButNotTheKeyAndHoldsItsBackupUntilHydrated() {
        String source = create("kmsKeyId", KEY, "freeformTags", Map.of("team", "a", "state", "old"))
                .id();
        String backup = backUp(source).id();
        takes(Transition.HYDRATE, 10);

        String restored = restore(
                        backup,
                        "availabilityDomain",
                        simulator.availabilityDomains().get(1),
                        "freeformTags",
                        Map.of("state", "new"))
                .id();

        assertThat(simulator.backups())
                .singleElement()
                .satisfies(made -> assertThat(made.kmsKeyId()).contains(KEY));
        SimulatedVolume found = simulator.volume(restored);
        assertThat(found.tags()).isEqualTo(Map.of("team", "a", "state", "new"));
        assertThat(found.kmsKeyId()).isEmpty();
        assertThat(found.backupId()).contains(backup);
        assertThat(found.sourceId()).isEmpty();
        assertThat(delete("volumeBackups/" + backup).outcome()).isEqualTo("409 Conflict");
        pass(10);
        assertThat(delete("volumeBackups/" + backup).outcome()).isEqualTo("204");
        assertThat(simulator.backups()).isEmpty();
    }

    @Test
    void tenBackupsAtOnceAreCopiedToAnotherRegionWithoutTheirKey() {
        OciSimulator there = simulator.addRegion(REGION).latency(Transition.COPY_BACKUP, Duration.ofSeconds(10));
        String backup = backUp(create("kmsKeyId", KEY).id()).id();
        assertThat(copy(backup, "destinationRegion", "us-phoenix-1").outcome()).isEqualTo("400 InvalidParameter");
        assertThat(copy(backup, "kmsKeyId", KEY).outcome()).isEqualTo("400 InvalidParameter");

        for (int i = 0; i < 10; i++) {
            assertThat(restore(copy(backup).id()).outcome()).isEqualTo("404 NotAuthorizedOrNotFound");
        }

        assertThat(copy(backup).outcome()).isEqualTo("409 Conflict");
        assertThat(delete("volumeBackups/" + backup).outcome()).isEqualTo("409 Conflict");
        pass(10);
        assertThat(delete("volumeBackups/" + backup).outcome()).isEqualTo("204");
        assertThat(there.backups())
                .hasSize(10)
                .allMatch(copy ->
                        copy.state().equals("AVAILABLE") && copy.kmsKeyId().isEmpty());
        assertThat(there.availabilityDomain()).isEqualTo("Simu:US-ASHBURN-AD-1");
    }

    private Answer backUp(String volumeId) {
        return send("POST", "volumeBackups", Map.of(), body(Map.of("volumeId", volumeId)));
    }

    private Answer copy(String backupId, Object... fields) {
        return send(
                "POST",
                "volumeBackups/" + backupId + "/actions/copy",
                Map.of(),
                body(Map.of("destinationRegion", REGION), fields));
    }

    private Answer restore(String backupId, Object... fields) {
        Stream<Object> source = Stream.of("sourceDetails", Map.of("type", "volumeBackup", "id", backupId));
        return create(Stream.concat(source, Stream.of(fields)).toArray());
    }
}

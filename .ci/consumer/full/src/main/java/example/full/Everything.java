package example.full;

import static example.light.Jobs.expect;

import dev.fanfleet.json.*;
import dev.fanfleet.oci.storage.*;
import dev.fanfleet.testkit.*;
import example.light.Jobs;
import java.util.List;

/** Uses every artifact once, as an application would. */
public final class Everything {
    private Everything() {}

    public static void main(String[] arguments) {
        try (OciSimulator cloud = OciSimulator.start();
                OciStorage oci = OciStorage.builder()
                        .configFile(cloud.configFile())
                        .endpoint(cloud.endpoint())
                        .build()) {
            MultiattachPlan plan = oci.plan(Multiattach.builder()
                    .name("consumer")
                    .dataset(oci.dataset(cloud.addVolume()))
                    .nodes(Nodes.instances(cloud.addInstances(9)))
                    .build());
            expect(plan.multiattach(), Json.read(Json.write(plan.multiattach()), Multiattach.class));
            try (Share share = oci.apply(plan)) {
                expect(1, share.cloneIds().size());
            }
            expect(List.of(), cloud.leftovers());
        }
        Jobs.main(arguments);
    }
}

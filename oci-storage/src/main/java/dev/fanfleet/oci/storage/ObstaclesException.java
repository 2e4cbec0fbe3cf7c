package dev.fanfleet.oci.storage;

import dev.fanfleet.core.FanfleetException;
import java.util.List;

/** A share cannot be planned or applied as described. Nothing was changed. */
public final class ObstaclesException extends FanfleetException {
    private static final long serialVersionUID = 1L;

    private final String[] obstacles;

    /** Creates an error that lists the obstacles under a title. */
    public ObstaclesException(String title, List<String> obstacles) {
        super(title + ":\n- " + String.join("\n- ", obstacles));
        this.obstacles = obstacles.toArray(String[]::new);
    }

    /** Everything that stands in the way. */
    public List<String> obstacles() {
        return List.of(obstacles);
    }
}

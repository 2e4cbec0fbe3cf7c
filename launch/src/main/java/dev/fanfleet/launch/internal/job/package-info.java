/** What the launchers' jobs share: waiting, logs and the files that tell how a job ended. */
@NullMarked
package dev.fanfleet.launch.internal.job;

import org.jspecify.annotations.NullMarked;

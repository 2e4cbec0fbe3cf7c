/** What a runner needs of a launcher: submitting a job, giving it the go-ahead, and stopping it. */
@NullMarked
package dev.fanfleet.launch.run.internal.jobs;

import org.jspecify.annotations.NullMarked;

/** An OCI simulator, a fake Slurm and a scripted shell, for tests. */
@NullMarked
package dev.fanfleet.testkit;

import org.jspecify.annotations.NullMarked;

/** What each task of a launch runs, as data, and the rules that this data must meet. */
@NullMarked
package dev.fanfleet.launch.internal.task;

import org.jspecify.annotations.NullMarked;

/** Intel Gaudi cards: parsing hl-smi, and Intel's recommended module groups. */
@NullMarked
package dev.fanfleet.accelerators.internal.gaudi;

import org.jspecify.annotations.NullMarked;

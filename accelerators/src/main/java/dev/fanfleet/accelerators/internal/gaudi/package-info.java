/** Intel Gaudi cards: hl-smi, module groups, and the variables of the runtime. */
@NullMarked
package dev.fanfleet.accelerators.internal.gaudi;

import org.jspecify.annotations.NullMarked;

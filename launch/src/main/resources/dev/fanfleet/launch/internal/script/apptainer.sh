#!/bin/bash
# With --no-eval, the runtime passes these values on as they are.

ff_forward() { # These win over the image's own variables.
  local ff_name
  for ff_name; do
    export "APPTAINERENV_$ff_name=${!ff_name}" "SINGULARITYENV_$ff_name=${!ff_name}"
  done
}

#!/bin/bash
# Synthetic. Makes up a UUID for the GPU that --id names.
id=${*: -1}
echo "GPU-of-index-${id#--id=}"

#!/bin/bash
# Without a PMIx server each task of an MPI program would run alone, and succeed. Open MPI's mpirun is one.

run_tasks() { # COUNT SCRIPT
  mpirun --oversubscribe --bind-to none --host "localhost:$1" -n "$1" "$BASH" --norc -c "ff_rank=\${PMIX_RANK:?}; $2"
}

#!/bin/bash
# clean-environment.sh "DEVICE_VARIABLE..." COMMAND...
# Runs a Slurm command without the variables of a parent job, and without those that would override the script's
# directives or hide jobs from squeue and sacct.

for name in $(compgen -e); do
  case $name in
    SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT | SLURM_CLUSTERS | PMIX_MCA_*) ;;
    # A site's defaults stay, unless the launch sets the same option.
    SBATCH_ACCOUNT | SBATCH_PARTITION | SBATCH_QOS | SBATCH_RESERVATION | SBATCH_CLUSTERS)
      [[ " ${ff_overridden-} " != *" $name "* ]] || unset "$name" ;;
    SLURM_* | SLURMD_* | SBATCH_* | SRUN_* | SALLOC_* | SQUEUE_* | SACCT_* | SCANCEL_* | SINFO_* | PMIX_* | PMI_* | \
      OMPI_COMM_* | RANK | LOCAL_RANK | NODE_RANK | GROUP_RANK | WORLD_SIZE | LOCAL_WORLD_SIZE | MASTER_ADDR | MASTER_PORT | \
      TORCHELASTIC_* | FANFLEET_ATTEMPT)
      unset "$name" ;;
    CUDA_MPS_*) unset "$name" ;;
  esac
done
for name in $1; do
  unset "$name"
done
shift
unset "${!ff_@}"
if [[ $1 == squeue || $1 == sacct ]]; then
  export SLURM_BITSTR_LEN=0 # otherwise they truncate a long list of array indices
  export SLURM_TIME_FORMAT=%s # seconds since the epoch, which need no time zone
fi
exec "$@"

#!/bin/bash
# Runs a Slurm command without the variables of a parent job, or those that would beat the script or hide jobs.

for name in $(compgen -e); do
  case $name in
    SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT | SLURM_CLUSTERS | PMIX_MCA_*) ;;
    # A site's defaults, unless the launch says otherwise.
    SBATCH_ACCOUNT | SBATCH_PARTITION | SBATCH_QOS | SBATCH_RESERVATION | SBATCH_CLUSTERS)
      [[ " ${ff_overridden-} " != *" $name "* ]] || unset "$name" ;;
    SLURM_* | SLURMD_* | SBATCH_* | SRUN_* | SALLOC_* | SQUEUE_* | SACCT_* | SCANCEL_* | PMIX_* | PMI_* | OMPI_COMM_* | \
      RANK | LOCAL_RANK | NODE_RANK | GROUP_RANK | WORLD_SIZE | LOCAL_WORLD_SIZE | MASTER_ADDR | MASTER_PORT | TORCHELASTIC_* | \
      CUDA_VISIBLE_DEVICES | CUDA_MPS_* | ROCR_VISIBLE_DEVICES | GPU_DEVICE_ORDINAL | HABANA_VISIBLE_* | HLS_MODULE_ID)
      unset "$name" ;;
  esac
done
unset "${!ff_@}"
[[ $1 != squeue && $1 != sacct ]] || export SLURM_BITSTR_LEN=0 # or a long list of an array's indices is cut short
exec "$@"

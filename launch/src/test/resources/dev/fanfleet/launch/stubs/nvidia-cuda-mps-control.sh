#!/bin/bash
# Synthetic. Stands in for the MPS control program, and notes each start and quit in $STUBS/mps.log.
pid_file=$CUDA_MPS_PIPE_DIRECTORY/nvidia-cuda-mps-control.pid
note() { echo "$1 ${SLURMD_NODENAME:-local} $2" >>"$STUBS/mps.log"; }
if [[ $1 == -d ]]; then
  [[ ! -e $STUBS/mps-broken ]] || { echo 'An instance of this daemon is already running'; exit 1; }
  setsid sleep 300 </dev/null &>/dev/null &
  echo $! >"$pid_file"
  note start "$CUDA_VISIBLE_DEVICES"
  exit
fi
kill -0 "$(cat "$pid_file")" 2>/dev/null || { echo 'Cannot find MPS control daemon process'; exit 1; }
read -r request
if [[ $request == quit ]]; then
  kill "$(cat "$pid_file")" && note quit daemon
else
  echo 100.0
fi

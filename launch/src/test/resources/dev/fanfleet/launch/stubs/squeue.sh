#!/bin/bash
# Synthetic. Knows no job.
exit 0

#!/bin/bash
# Synthetic. Eight cards whose indices 0 to 7 are modules 5, 4, 7, 6, 2, 1, 0 and 3.
printf '%s\n' '0, 5' '1, 4' '2, 7' '3, 6' '4, 2' '5, 1' '6, 0' '7, 3'

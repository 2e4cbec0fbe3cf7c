#!/bin/bash
# Synthetic. Knows one node.
echo node1

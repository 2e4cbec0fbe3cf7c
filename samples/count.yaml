# From the top of the checkout: samples/run file samples/count.yaml --local --run
name: count
upload: samples/src/main/bash
download: {results: samples/target/count}
retries: 1
retryPause: 1s
launch:
  command: [bash, count.sh]
  tasksPerNode: 4
  workingDirectory: ~/fanfleet-count

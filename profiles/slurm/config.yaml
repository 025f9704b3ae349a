# The account, the partitions and the GPU type are under `slurm:` in config.yaml.
# What a job asks for is under `resources:` there, unless workflow/scales/<scale>.yaml has its own.
executor: slurm
jobs: 100
local-cores: 2
scheduler: greedy
latency-wait: 60
rerun-incomplete: true
# A preempted job keeps its place in the queue, where the site allows that.
slurm-requeue: true
# A job that failed or ran out of time is submitted again, and resumes from its checkpoint.
retries: 5
strict-dag-evaluation: [functions]

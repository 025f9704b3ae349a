# Both papers as written. config.yaml already holds their values.
device: cuda
resources: { threads: 16, mem_mb: 32000, minutes: 720 }

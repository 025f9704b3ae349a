# Both papers as written. config.yaml already holds their values.
device: cuda

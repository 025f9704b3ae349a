# The cscore paper as written, and the ordering paper's networks on CIFAR-100.
device: cuda
resources: { threads: 2, mem_mb: 12000, minutes: 120 }

ordering:
  dataset: cifar100
  augmentation: { crop: null, pad: 4, flip: true }

# A control for the study `adaptive`. On CIFAR-100 with clean labels, its trials gave shuffling a
# lower learning rate than the other two orders. Here all three get the rate that those two chose.
scale: cpu
tag: same-rate

adaptive:
  datasets: [cifar100]
  cases:
    - { rows: 36000, epochs: 12 }
  lengths: []
  lrs: null
  recipe: { lr: 0.1 }

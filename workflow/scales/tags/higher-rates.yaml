# A control for the study `adaptive`. With wrong labels, every arm did best at the highest learning
# rate that the study tries, and shuffling came closer there. Here all orders try two higher ones.
scale: cpu
tag: higher-rates

adaptive:
  cases:
    - { rows: 10000, noise: 0.2, epochs: 30 }
  lengths: []
  lrs: [0.2, 0.4, 0.8]

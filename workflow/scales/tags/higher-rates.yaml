# A control for the study `adaptive`. With wrong labels, every arm did best at the highest learning
# rate that the study tries, and shuffling came closer there. Here all orders try two higher ones.
scale: cpu
tag: higher-rates

adaptive:
  cases:
    - { rows: 10000, noise: 0.2, epochs: 30 }
  lengths: [0.5] # In the study, the shortest shuffled training did best.
  lrs: [0.2, 0.4, 0.8]

# The ordering paper's grid on Tiny ImageNet: its batch sizes and rates, with narrow networks.
# Give this with --configfile, in the folder that holds tiny-imagenet-200/.
scale: cpu
tag: tiny-imagenet

ordering:
  dataset: tiny-imagenet-200
  models:
    - { name: narrow_resnet, batch_sizes: [256, 512] }
    - { name: narrow_densenet, batch_sizes: [98, 196] }
  augmentation: { pad: 8 } # a quarter of the side, since the images are shrunk to 32 pixels

more_folds: { folds: null, seeds: null } # The claims are judged on the grid itself.
group_near_copies: false # As in the paper, the validation images are not searched for near copies.

"""What is known of pretrained models without loading one."""

# The default models' commits on the hub. Each name stands for that commit, whatever comes later.
# Both expect ImageNet's normalisation.
PINNED = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
}
PREPROCESSOR = "preprocessor_config.json"
# The `pooler_output` of these goes through a layer that their own classifiers leave out.
UNUSED_POOLER = "vit", "deit"

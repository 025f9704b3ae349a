# Snakemake applies this profile on top of any --profile, so it holds only what suits them all.
cores: all
scheduler: greedy
rerun-incomplete: true
strict-dag-evaluation: [functions]

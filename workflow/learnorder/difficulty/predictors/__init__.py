"""Predictors of C-scores. Each file has `predict(evidence) -> np.ndarray`; a high value is easy.

`evidence` is a `difficulty.evidence.Evidence`. `USES` names the parts of it that the predictor
reads, and only those are computed. `OPTIONS` names the keys that its line in the configuration
must give; `k` and `measure` among them are passed to `predict`.
"""

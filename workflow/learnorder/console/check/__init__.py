"""`check`: will these settings run here, and at what cost?

`survey` runs on the submitting host, `timing` where the training would, and `report` joins them.
"""

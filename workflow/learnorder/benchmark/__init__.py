"""Our training loop beside the stock one, on generated images."""

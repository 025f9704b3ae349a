"""Does the order of the training data change the model?"""

"""Can an example's C-score be predicted?"""

"""Does the better order's gain survive fair controls?"""

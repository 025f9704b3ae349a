"""Does the curriculum's gain survive fair controls?"""

"""Which training rows can scores say to do without?"""

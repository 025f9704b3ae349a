"""Why does order matter, and which order is better?"""

"""Which of a user's images are hard, mislabelled or copies?"""

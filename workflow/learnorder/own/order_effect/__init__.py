"""Does order matter on a user's images?"""

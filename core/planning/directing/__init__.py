"""Several people's steps as one shot.

Steps are solved one at a time, each as if everyone else kept still where their last one left them. Played one after
another they could not collide, so each is then moved to the earliest frame on which it still meets nobody.
"""

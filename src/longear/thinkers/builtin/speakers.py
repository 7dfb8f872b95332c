"""How clearly high or low a voice has to be for a query to describe it."""

CLEAR_PITCH = 0.4  # of `voices.height`: between about 150 and 170 Hz, a voice is neither

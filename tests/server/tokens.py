"""What the tests of players share: a server with a secret, and connections with tokens."""
import os
import time

import jwt

SECRET = "a secret that only these tests know, 0123"
ENVIRONMENT = {**os.environ, "LEDGE_SECRET": SECRET}


def token_for(room, allow=(), **claim):
    claims = {"exp": time.time() + 600, "rooms": [room.name], "allow": allow, "ledge": claim}
    return jwt.encode(claims, SECRET)


def enter(server, room, allow=(), **claim):
    """The room, through a new connection whose token has this `ledge` claim."""
    return server.connect(token_for(room, allow, **claim)).room(room.name)

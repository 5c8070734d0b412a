"""A room that numbers its own sprites and joints, and shorthand for shapes."""
import contextlib
import math

from harness import Room
from ledge import LedgeError


def box(width, height=None):
    return {"box": [width, height or width]}


def circle(radius):
    return {"circle": radius}


def rod(length, radius):
    return {"capsule": [[-length / 2, 0], [length / 2, 0]], "radius": radius}


def polar(length, angle):
    return [length * math.cos(angle), length * math.sin(angle)]


def regular(corners, radius):
    return [polar(radius, math.tau * k / corners) for k in range(corners)]


def halvings(first, last):
    """One number between each two neighbouring powers of 1/2."""
    return [1.375 * 2 ** -power for power in range(first, last + 1)]


class Builder(Room):
    """Sprites and joints gather here, and go to the server before the next call."""

    def __init__(self, client, name, gravity=(0, -10), **options):
        self.new_sprites, self.new_joints, self.poses, self.joint_count = [], [], {}, 0
        super().__init__(client, name=name, watch=False, gravity=gravity, **options)

    def call(self, method, /, **args):
        sprites, joints = self.new_sprites, self.new_joints
        self.new_sprites, self.new_joints = [], []
        if sprites:
            super().call("sprite.set", sprites=sprites)
        if joints:
            super().call("joint.set", joints=joints)
        return super().call(method, **args)

    def attempt(self, method, /, **args):
        """A refusal is a result too."""
        with contextlib.suppress(LedgeError):
            return self.call(method, **args)

    def add(self, shape, x=0, y=0, **fields):
        number = len(self.poses) + 1
        self.poses[number] = x, y, fields.get("angle", 0)
        self.new_sprites.append({"id": number, "shape": shape, "pos": [x, y], **fields})
        return number

    def body(self, shape, x=0, y=0, **fields):
        return self.add(shape, x, y, type="dynamic", **fields)

    def wall(self, shape, x=0, y=0, **fields):
        return self.add(shape, x, y, type="static", **fields)

    def floor(self, **fields):
        return self.wall(box(400, 2), 0, -1, **fields)

    def join(self, kind, a, b, **fields):
        self.joint_count += 1
        self.new_joints.append({"id": self.joint_count, "kind": kind, "a": a, "b": b, **fields})
        return self.joint_count

    def pin(self, kind, a, b, x, y, **fields):
        """Joins two sprites at a point of the world, as they were first placed."""
        def local(number):
            left, low, angle = self.poses[number]
            return polar(math.hypot(x - left, y - low), math.atan2(y - low, x - left) - angle)
        return self.join(kind, a, b, anchor_a=local(a), anchor_b=local(b), **fields)

    def run(self, ticks):
        self.step(ticks)
        return self

    def reload(self, **options):
        """Starts the client's transcript here, with the room made anew from its snapshot."""
        snapshot = self.call("room.snapshot")["snapshot"]
        self.call("room.close")
        self.client.transcript.clear()
        self.call("room.create", snapshot=snapshot, paused=True, history=8, **options)

    def go_on(self):
        """Shows the whole state, now and after some ticks."""
        self.call("room.snapshot")
        for ticks in 1, 9, 50:
            self.call("clock.step", ticks=ticks)
        self.call("sprite.get")
        self.call("joint.get")
        self.call("room.snapshot")

    def clear(self):
        self.call("sprite.remove", ids=list(self.poses))
        self.poses = {}

# Generated from protocol/schema.json by protocol/generate_types.py. Do not edit.
"""The maps that go to and come from the server."""
from collections.abc import Sequence
from typing import Any, Literal

from typing_extensions import Required, TypeAlias, TypedDict

# [x, y]
Vec: TypeAlias = Sequence[float]

# [x, y], where null keeps an axis as it is.
PartialVec: TypeAlias = Sequence[float | None]

# [column, row] on a tile map
Cell: TypeAlias = Sequence[int]

# [column, row, character]
TileCell: TypeAlias = Sequence[Any]

# [left, top, width, height]
Rect: TypeAlias = Sequence[float]

# MessagePack bin; in JSON, {"$base64": text}.
Bytes: TypeAlias = bytes

# [code, message]
Failure: TypeAlias = Sequence[Any]

# [method, args]
Call: TypeAlias = Sequence[Any]

# Exactly one kind of shape, with its options.
Shape = TypedDict("Shape", {
    "circle": float,
    "box": Vec,
    "rect": Rect,
    "segment": Sequence[Vec],
    "capsule": Sequence[Vec],
    "radius": float,
    "polygon": Sequence[Vec],
    "chain": Sequence[Vec],
    "loop": bool,
    "tiles": Sequence[str],
    "size": Vec,
    "compound": Sequence["Shape"],
    "density": float,
    "friction": float,
    "restitution": float,
    "offset": Vec,
    "angle": float,
}, total=False)

# A shape somewhere in the world.
PlacedShape = TypedDict("PlacedShape", {
    "shape": Required[Shape],
    "pos": Vec,
    "angle": float,
}, total=False)

# How a walking sprite treats slopes and steps.
Walker = TypedDict("Walker", {
    "up": Vec | Literal[False],
    "max_slope": float,
    "step": float,
    "snap": float,
    "gravity": bool,
    "max_rise": float | Literal[False],
    "max_fall": float | Literal[False],
}, total=False)

# What a sensor does to the bodies in it.
ForceField = TypedDict("ForceField", {
    "accel": Vec,
    "pull": float,
    "drag": float,
    "flow": Vec,
    "buoyancy": float,
}, total=False)

# A sprite, or those of its fields that change.
Sprite = TypedDict("Sprite", {
    "id": Required[int],
    "type": Literal["static", "kinematic", "dynamic"],
    "shape": Shape,
    "pos": Vec,
    "angle": float,
    "to": Vec | Literal[False],
    "to_angle": float | Literal[False],
    "vel": Vec,
    "spin": float,
    "walker": Walker | bool,
    "sensor": bool,
    "layer": int,
    "mask": int,
    "one_way": Vec | Literal[False],
    "density": float,
    "friction": float,
    "restitution": float,
    "damping": Any,
    "spin_damping": float,
    "gravity_scale": float,
    "fixed_angle": bool,
    "max_speed": float | Literal[False],
    "group": int | Literal[False],
    "ttl": int | Literal[False],
    "fragile": bool,
    "rolling": float | Literal[False],
    "surface_speed": float | Literal[False],
    "field": ForceField | Literal[False],
    "drop": bool,
    "cells": Sequence[TileCell],
    "data": Any,
    "mass": float,
    "asleep": bool,
    "crushed": bool,
    "ground": int | Literal[False],
}, total=False)

# A Sprite to send, whose vel may have a null axis.
SpritePatch = TypedDict("SpritePatch", {
    "id": Required[int],
    "type": Literal["static", "kinematic", "dynamic"],
    "shape": Shape,
    "pos": Vec,
    "angle": float,
    "to": Vec | Literal[False],
    "to_angle": float | Literal[False],
    "vel": PartialVec,
    "spin": float,
    "walker": Walker | bool,
    "sensor": bool,
    "layer": int,
    "mask": int,
    "one_way": Vec | Literal[False],
    "density": float,
    "friction": float,
    "restitution": float,
    "damping": float | Vec,
    "spin_damping": float,
    "gravity_scale": float,
    "fixed_angle": bool,
    "max_speed": float | Literal[False],
    "group": int | Literal[False],
    "ttl": int | Literal[False],
    "fragile": bool,
    "rolling": float | Literal[False],
    "surface_speed": float | Literal[False],
    "field": ForceField | Literal[False],
    "drop": bool,
    "data": Any,
    "mass": float,
    "asleep": bool,
    "crushed": bool,
    "ground": int | Literal[False],
}, total=False)

# Softens a joint.
Spring = TypedDict("Spring", {
    "hz": Required[float],
    "damping": float,
    "target": float,
    "max": float,
}, total=False)

# The loads above which a joint breaks.
Strength = TypedDict("Strength", {
    "force": float,
    "torque": float,
}, total=False)

# Drives a joint.
Motor = TypedDict("Motor", {
    "speed": float,
    "max": Required[float],
}, total=False)

# How a joint holds its sprites.
JointKind: TypeAlias = Literal["distance", "revolute", "prismatic", "weld", "wheel"]

# A joint, or those of its fields that change.
Joint = TypedDict("Joint", {
    "id": Required[int],
    "kind": JointKind,
    "a": int,
    "b": int,
    "anchor_a": Vec,
    "anchor_b": Vec,
    "axis": Vec,
    "length": float,
    "limits": Vec | Literal[False],
    "spring": Spring | Literal[False],
    "motor": Motor | Literal[False],
    "break": Strength | Literal[False],
    "collide": bool,
    "force": float,
    "torque": float,
    "angle": float,
    "travel": float,
}, total=False)

# Where a contact is in its life.
Phase: TypeAlias = Literal["begin", "stay", "end"]

# Two sprites that meet. An end has only the first four fields.
Contact = TypedDict("Contact", {
    "tick": Required[int],
    "a": Required[int],
    "b": Required[int],
    "phase": Required[Phase],
    "mtv": Vec,
    "normal": Vec,
    "depth": float,
    "points": Sequence[Vec],
    "approx": bool,
    "cell": Cell,
    "toi": float,
    "impulse": float,
}, total=False)

# What a view shows.
Topic: TypeAlias = (
    Literal["contacts", "sprites", "clock", "timer", "message", "print", "players", "log"]
)

# Where a ray or a moving shape first meets a sprite.
Hit = TypedDict("Hit", {
    "id": Required[int],
    "point": Required[Vec],
    "normal": Required[Vec],
    "cell": Cell,
    "fraction": Required[float],
}, total=False)

# A sprite that a shape overlaps.
Overlap = TypedDict("Overlap", {
    "id": Required[int],
    "mtv": Required[Vec],
    "normal": Required[Vec],
    "cell": Cell,
    "depth": Required[float],
    "approx": bool,
}, total=False)

# What a walker stands on.
Ground = TypedDict("Ground", {
    "id": Required[int],
    "normal": Required[Vec],
    "vel": Required[Vec],
}, total=False)

# A method that is allowed, for some ids and fields only.
Rule = TypedDict("Rule", {
    "method": Required[str],
    "ids": Sequence[int],
    "fields": Sequence[str],
}, total=False)

# A method that is allowed.
Permission: TypeAlias = str | Rule

# A recording, by its name on the server or by its bytes.
RecordingSource = TypedDict("RecordingSource", {
    "name": str,
    "data": Bytes,
}, total=False)

# A recording in the server's data folder.
RecordingFile = TypedDict("RecordingFile", {
    "name": Required[str],
    "room": Required[str],
    "size": Required[int],
    "modified": Required[float],
    "open": Required[bool],
}, total=False)

# A room's clock state.
Clock = TypedDict("Clock", {
    "room": Required[str],
    "tick": Required[int],
    "time": Required[float],
    "paused": Required[bool],
    "rate": Required[float],
    "scale": Required[float],
    "fps": Required[float],
    "frame_ms": Required[float],
    "step_ms": Required[float],
    "slipped_ms": Required[float],
    "rules": Required[int],
    "hash": Required[str],
    "fault": Required[Failure | None],
    "recording": str | None,
    "recording_error": str,
    "epoch": int,
    "epochs": Sequence[Sequence[int]],
    "damage": str,
    "as": str,
    "full": bool,
}, total=False)

# Who the server is.
Hello = TypedDict("Hello", {
    "server": Required[str],
    "version": Required[str],
    "protocol": Required[int],
    "rules": Required[int],
    "limits": Required[Any],
    "methods": Required[Sequence[str]],
}, total=False)

# The last finished tick. A call with late also has the tick that it waits for.
Done = TypedDict("Done", {
    "tick": Required[int],
    "at": int,
}, total=False)

# What a draining server still waits for.
Draining = TypedDict("Draining", {
    "open_rooms": Required[int],
}, total=False)

# The open rooms.
Rooms = TypedDict("Rooms", {
    "rooms": Required[Sequence[Clock]],
}, total=False)

# What a room holds beside its sprites and joints.
RoomState = TypedDict("RoomState", {
    "tick": Required[int],
    "gravity": Required[Vec],
    "data": Required[Any],
    "script": Required[str | None],
    "players": Required[Sequence[int]],
}, total=False)

# A room's whole state.
Snapshot = TypedDict("Snapshot", {
    "snapshot": Required[Bytes],
    "tick": Required[int],
    "hash": Required[str],
}, total=False)

# How a room ended.
Closed = TypedDict("Closed", {
    "tick": Required[int],
    "hash": str,
    "recording": str,
    "recording_error": str,
}, total=False)

# What is safely on disk.
Synced = TypedDict("Synced", {
    "tick": Required[int],
    "hash": Required[str],
    "recording": Required[str],
}, total=False)

# Sprites in id order. If they were asked for packed, there is no `sprites`.
Sprites = TypedDict("Sprites", {
    "tick": Required[int],
    "sprites": Required[Sequence[Sprite]],
    "packed": Bytes,
}, total=False)

# Joints in id order.
Joints = TypedDict("Joints", {
    "tick": Required[int],
    "joints": Required[Sequence[Joint]],
}, total=False)

# Where a walk ended. One that waits for a tick gives only tick, and perhaps at.
Walk = TypedDict("Walk", {
    "tick": Required[int],
    "at": int,
    "pos": Vec,
    "ground": Ground | None,
    "hits": Sequence[Hit],
}, total=False)

# Nearest first.
Hits = TypedDict("Hits", {
    "tick": int,
    "hits": Required[Sequence[Hit]],
}, total=False)

# A record for each ray, in order.
PackedHits = TypedDict("PackedHits", {
    "packed": Required[Bytes],
}, total=False)

# In id order.
Overlaps = TypedDict("Overlaps", {
    "tick": int,
    "hits": Required[Sequence[Overlap]],
}, total=False)

# In order.
Ids = TypedDict("Ids", {
    "tick": int,
    "ids": Required[Sequence[int]],
}, total=False)

# The contacts that will begin.
Prediction = TypedDict("Prediction", {
    "tick": int,
    "contacts": Required[Sequence[Contact]],
}, total=False)

# Whether two shapes overlap, and how.
Collision = TypedDict("Collision", {
    "hit": Required[bool],
    "mtv": Required[Vec],
    "normal": Required[Vec],
    "depth": Required[float],
    "points": Required[Sequence[Vec]],
    "approx": bool,
}, total=False)

# The recordings on the server.
Recordings = TypedDict("Recordings", {
    "recordings": Required[Sequence[RecordingFile]],
}, total=False)

# Some of a recording's bytes.
RecordingPart = TypedDict("RecordingPart", {
    "data": Required[Bytes],
    "size": Required[int],
}, total=False)

# What a second simulation of a recording found.
Verdict = TypedDict("Verdict", {
    "ok": Required[bool],
    "complete": Required[bool],
    "ticks": Required[int],
    "start_hash": str | None,
    "hash": str | None,
    "first_bad_tick": int | None,
    "reason": str | None,
    "data": Any,
    "calls": Any,
    "contacts": Sequence[Contact],
}, total=False)

# Contacts since the last event.
ContactsEvent = TypedDict("ContactsEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "full": bool,
    "contacts": Sequence[Contact],
    "packed": Bytes,
}, total=False)

# Changes since the last event.
SpritesEvent = TypedDict("SpritesEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "full": bool,
    "sprites": Sequence[Sprite],
    "gone": Sequence[int],
    "removed": Sequence[int],
    "packed": Bytes,
}, total=False)

# A timer has fired.
TimerEvent = TypedDict("TimerEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "name": Required[str],
}, total=False)

# What room.emit sent.
EmittedEvent = TypedDict("EmittedEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "name": Required[str],
    "data": Required[Any],
    "index": Required[int],
    "to": int,
}, total=False)

# A line that the script printed.
PrintEvent = TypedDict("PrintEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "text": Required[str],
}, total=False)

# A snapshot if it is full; otherwise the calls that came before this tick.
LogEvent = TypedDict("LogEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "full": bool,
    "hash": Required[str],
    "snapshot": Bytes,
    "calls": Sequence[Sequence[Any]],
}, total=False)

# A player has joined or left.
PlayersEvent = TypedDict("PlayersEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "player": Required[int],
    "present": Required[bool],
}, total=False)

# A view has lost events; a full picture follows.
LaggedEvent = TypedDict("LaggedEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "topic": Required[Topic],
}, total=False)

# A sprite was stopped at the edge of the range.
EscapedEvent = TypedDict("EscapedEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "id": Required[int],
}, total=False)

# A joint passed its break, and is gone.
BrokenEvent = TypedDict("BrokenEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
    "id": Required[int],
    "a": Required[int],
    "b": Required[int],
}, total=False)

# The room has closed.
ClosedEvent = TypedDict("ClosedEvent", {
    "room": Required[str],
    "tick": Required[int],
    "as": str,
}, total=False)

# A call with nobody to answer has failed.
ErrorEvent = TypedDict("ErrorEvent", {
    "room": str,
    "tick": int,
    "timer": str,
    "handler": str,
    "player": int,
    "topic": str,
    "as": str,
    "method": Required[str | None],
    "code": Required[int],
    "message": Required[str],
}, total=False)

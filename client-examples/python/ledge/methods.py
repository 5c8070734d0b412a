# Generated from protocol/schema.json by protocol/generate_types.py. Do not edit.
# mypy: disable-error-code="empty-body"
"""A signature for each of the server's methods; `remote` supplies the body."""
from collections.abc import Sequence
from typing import Any, Literal

from . import types as t
from .remote import remote


class ServerMethods:
    """The methods that take no room."""

    @remote("hello")
    def hello(self, *, token: str | None = None) -> t.Hello:
        """Describes the server, and presents a token where one is needed."""

    @remote("collide")
    def collide(
        self,
        *,
        a: t.PlacedShape,
        b: t.PlacedShape,
        method: Literal["exact", "box", "circle"] | None = None,
    ) -> t.Collision:
        """Tests two shapes against each other, with no room."""

    @remote("server.drain")
    def server_drain(self) -> t.Draining:
        """Takes no new rooms, and exits once the open ones are closed."""

    @remote("room.list")
    def room_list(self) -> t.Rooms:
        """Lists the open rooms."""

    @remote("recording.list")
    def recording_list(self) -> t.Recordings:
        """Lists the recordings in the server's data folder."""

    @remote("recording.read")
    def recording_read(
        self,
        *,
        name: str,
        offset: int | None = None,
        length: int | None = None,
    ) -> t.RecordingPart:
        """Returns some of a recording's bytes."""

    @remote("recording.remove")
    def recording_remove(self, *, name: str) -> Any:
        """Deletes a recording."""

    @remote("recording.verify")
    def recording_verify(
        self,
        *,
        name: str | None = None,
        data: t.Bytes | None = None,
        start_hash: str | None = None,
        start_snapshot: t.Bytes | None = None,
        start_rules: int | None = None,
        end_hash: str | None = None,
        allow: Sequence[t.Permission] | None = None,
        contacts: Sequence[int] | None = None,
        max_ticks: int | None = None,
    ) -> t.Verdict:
        """Simulates a recording again and judges it."""


class RoomMethods:
    """The methods that take a room."""

    @remote("room.create")
    def create(
        self,
        *,
        rate: float | None = None,
        gravity: t.Vec | None = None,
        sleep: bool | None = None,
        substeps: int | None = None,
        rules: int | None = None,
        snapshot: t.Bytes | None = None,
        recording: t.RecordingSource | None = None,
        tick: int | None = None,
        epoch: int | None = None,
        play: bool | None = None,
        paused: bool | None = None,
        history: int | None = None,
        record: bool | None = None,
        ephemeral: bool | None = None,
    ) -> t.Clock:
        """Opens a room: empty, from a snapshot, or from a recording."""

    @remote("room.set")
    def set(
        self,
        *,
        gravity: t.Vec | None = None,
        substeps: int | None = None,
        data: Any | None = None,
        seed: int | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Changes a room's settings."""

    @remote("room.get")
    def get(self) -> t.RoomState:
        """Reads a room's own data, its script and its players."""

    @remote("room.emit")
    def emit(self, *, name: str, data: Any | None = None, to: int | None = None) -> t.Done:
        """Sends a message to the views of the topic message."""

    @remote("room.close")
    def close(self) -> t.Closed:
        """Closes a room and seals its recording."""

    @remote("room.snapshot")
    def snapshot(self) -> t.Snapshot:
        """Returns a room's whole state."""

    @remote("room.restore")
    def restore(self, *, snapshot: t.Bytes, rules: int | None = None) -> t.Clock:
        """Replaces a room's state with a snapshot."""

    @remote("room.copy")
    def copy(self, *, from_: str) -> t.Clock:
        """Replaces a room's state with that of another room."""

    @remote("room.sync")
    def sync(self) -> t.Synced:
        """Answers once everything before it is on disk."""

    @remote("clock.get")
    def clock_get(self) -> t.Clock:
        """Returns the clock state."""

    @remote("clock.pause")
    def clock_pause(self) -> t.Clock:
        """Stops the ticks."""

    @remote("clock.resume")
    def clock_resume(self) -> t.Clock:
        """Starts the ticks again."""

    @remote("clock.step")
    def clock_step(self, *, ticks: int | None = None, until: int | None = None) -> t.Clock:
        """Runs ticks in a paused room."""

    @remote("clock.scale")
    def clock_scale(self, *, scale: float) -> t.Clock:
        """Makes ticks come faster or slower."""

    @remote("timer.set")
    def timer_set(
        self,
        *,
        name: str,
        every: int | None = None,
        hz: float | None = None,
        times: int | None = None,
        delay: int | None = None,
        calls: Sequence[t.Call] | None = None,
    ) -> t.Done:
        """Runs calls at a period in game time."""

    @remote("timer.remove")
    def timer_remove(self, *, name: str) -> t.Done:
        """Stops a timer."""

    @remote("waiting.clear")
    def waiting_clear(self, *, order: int | None = None) -> t.Done:
        """Drops the waiting calls of one order, or all."""

    @remote("sprite.set")
    def sprite_set(
        self,
        *,
        sprites: Sequence[t.SpritePatch | t.Sprite],
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Creates sprites, or changes the fields given."""

    @remote("sprite.get")
    def sprite_get(
        self,
        *,
        ids: Sequence[int] | None = None,
        packed: bool | None = None,
    ) -> t.Sprites:
        """Returns sprites, or all of them."""

    @remote("sprite.remove")
    def sprite_remove(
        self,
        *,
        ids: Sequence[int],
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Removes sprites and their joints."""

    @remote("sprite.move")
    def sprite_move(
        self,
        *,
        packed: t.Bytes,
        teleport: bool | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Moves many sprites, from packed records."""

    @remote("sprite.push")
    def sprite_push(
        self,
        *,
        id: int,
        impulse: t.Vec | None = None,
        force: t.Vec | None = None,
        torque: float | None = None,
        point: t.Vec | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Applies an impulse, a force or a torque to a dynamic sprite."""

    @remote("sprite.walk")
    def sprite_walk(
        self,
        *,
        id: int,
        by: t.Vec,
        drop: bool | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Walk:
        """Moves a walker now, sliding along what it meets."""

    @remote("tiles.set")
    def tiles_set(
        self,
        *,
        id: int,
        cells: Sequence[t.TileCell],
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Changes cells of a tile map."""

    @remote("joint.set")
    def joint_set(
        self,
        *,
        joints: Sequence[t.Joint],
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Creates joints, or changes the fields given."""

    @remote("joint.get")
    def joint_get(self, *, ids: Sequence[int] | None = None) -> t.Joints:
        """Returns joints, or all of them."""

    @remote("joint.remove")
    def joint_remove(
        self,
        *,
        ids: Sequence[int],
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Removes joints."""

    @remote("script.set")
    def script_set(self, *, source: str | Literal[False]) -> t.Done:
        """Sets, replaces or removes a room's Lua script."""

    @remote("input.send")
    def input_send(
        self,
        *,
        player: int | None = None,
        name: str,
        args: Any | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Runs one of the script's inputs for a player."""

    @remote("player.join")
    def player_join(
        self,
        *,
        player: int | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Adds a player to the room's list."""

    @remote("player.leave")
    def player_leave(
        self,
        *,
        player: int | None = None,
        ban: bool | None = None,
        at: int | None = None,
        order: int | None = None,
        late: Literal["next"] | None = None,
    ) -> t.Done:
        """Takes a player off the room's list."""

    @remote("subscribe")
    def subscribe(
        self,
        *,
        topic: t.Topic,
        every: int | None = None,
        hz: float | None = None,
        as_: str | None = None,
        area: t.Rect | Literal[False] | None = None,
        follow: int | Literal[False] | None = None,
        range: float | None = None,
        ids: Sequence[int] | Literal[False] | None = None,
        phases: Sequence[t.Phase] | Literal[False] | None = None,
        cells: bool | None = None,
        unmoved: bool | None = None,
        packed: bool | None = None,
    ) -> t.Done:
        """Opens or replaces a view of a room."""

    @remote("unsubscribe")
    def unsubscribe(self, *, topic: t.Topic, as_: str | None = None) -> t.Done:
        """Closes a view."""

    @remote("query.ray")
    def query_ray(
        self,
        *,
        from_: t.Vec,
        to: t.Vec,
        all: bool | None = None,
        inside: bool | None = None,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
        tick: int | None = None,
    ) -> t.Hits:
        """Finds what a line meets."""

    @remote("query.rays")
    def query_rays(
        self,
        *,
        packed: t.Bytes,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
        tick: int | None = None,
    ) -> t.PackedHits:
        """Finds the nearest hit of each of many rays."""

    @remote("query.point")
    def query_point(
        self,
        *,
        point: t.Vec,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
        tick: int | None = None,
    ) -> t.Ids:
        """Finds the sprites around a point."""

    @remote("query.overlap")
    def query_overlap(
        self,
        *,
        shape: t.Shape,
        pos: t.Vec | None = None,
        angle: float | None = None,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
        tick: int | None = None,
    ) -> t.Overlaps:
        """Finds the sprites that a shape overlaps."""

    @remote("query.sweep")
    def query_sweep(
        self,
        *,
        shape: t.Shape,
        pos: t.Vec | None = None,
        angle: float | None = None,
        by: t.Vec,
        all: bool | None = None,
        inside: bool | None = None,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
        tick: int | None = None,
    ) -> t.Hits:
        """Finds what a moving shape meets."""

    @remote("query.predict")
    def query_predict(
        self,
        *,
        ticks: int,
        ids: Sequence[int] | None = None,
        mask: int | None = None,
        ignore: Sequence[int] | None = None,
    ) -> t.Prediction:
        """Finds the contacts that will begin if no further call comes."""

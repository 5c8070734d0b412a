"""What the tests of scripts share."""
from harness import Room


def source_of(body):
    """The body starts on line 1, and has `game` and `log`, which appends to room.data.log."""
    return ("local game = {inputs = {}} local function log(room, entry) "
            "room.data.log = room.data.log or {} table.insert(room.data.log, entry) end "
            f"{body}\nreturn game")


class Game(Room):
    def __init__(self, client, body, *sprites, **options):
        super().__init__(client, *sprites, **options)
        self.call("script.set", source=source_of(body))

    def send(self, name, args=None, player=1, **more):
        return self.call("input.send", player=player, name=name, args=args, **more)

    def data(self):
        return self.call("room.get")["data"]

    def log(self):
        return self.data().get("log", [])

    def snapshot(self):
        return self.call("room.snapshot")["snapshot"]

    def close_and_read(self):
        name = self.call("room.close")["recording"]
        return self.client.call("recording.read", {"name": name})["data"]

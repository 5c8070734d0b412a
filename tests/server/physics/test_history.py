"""Queries about past ticks."""
import random

from harness import Room, ball, block, refused


def ask(room, **when):
    return [
        room.call("query.ray", from_=[0, 9], to=[30, 21], all=True, **when)["hits"],
        room.call("query.point", point=[15, 15], **when)["ids"],
        room.call("query.overlap", shape={"box": [20, 20]}, pos=[15, 15], mask=2, **when)["hits"],
        room.call("query.sweep", shape={"circle": 2}, by=[30, 30], all=True, **when)["hits"],
    ]


def test_the_past_answers_as_it_did_at_the_time(client):
    rng = random.Random(1)

    def anywhere(number):
        return ball(number, rng.uniform(0, 30), rng.uniform(0, 30), rng.uniform(1, 6),
                    vel=[rng.choice([0, 40]), 0], layer=rng.choice([1, 2]))

    room = Room(client, *map(anywhere, range(1, 20)), block(99, 14, 16, 5, 25, spin=3), history=8)
    answers = {}
    for tick in range(1, 25):
        room.step()
        answers[tick] = ask(room)
        room.set(*map(anywhere, rng.sample(range(1, 30), 3)))
        room.call("sprite.remove", ids=rng.sample(range(1, 30), 3))
        before = room.hash()
        for past in (tick, rng.randint(max(1, tick - 7), tick)):
            assert ask(room, tick=past) == answers[past]
        assert room.hash() == before
    assert all(any(answer[query] for answer in answers.values()) for query in range(4))


def test_a_past_tick_answers_alike_however_often_it_is_asked(client):
    rng = random.Random(2)
    room = Room(client, *[ball(number, rng.uniform(0, 99), rng.uniform(0, 99), vel=[90, 0],
                               layer=number % 3) for number in range(1, 400)], history=4)
    rays = [{"from_": [rng.uniform(0, 99), 0], "to": [rng.uniform(0, 99), 99], "all": n % 2 == 0}
            for n in range(200)]
    room.step()
    answers = [room.call("query.ray", **ray)["hits"] for ray in rays]
    room.step(3)
    assert [room.call("query.ray", **ray, tick=1)["hits"] for ray in rays] == answers


def test_only_the_last_ticks_are_kept(client):
    room = Room(client, ball(1, 0, 0, vel=[60, 0]), history=5)
    room.step(20)
    assert room.call("query.point", point=[16, 0], tick=16)["ids"] == [1]
    for tick in (15, 21):
        assert "16 to 20" in refused(9, room.call, "query.point", point=[0, 0], tick=tick)
    assert "history" in refused(9, Room(client).call, "query.point", point=[0, 0], tick=0)
    assert "history" in refused(8, Room, client, history=3601)


def test_restoring_clears_the_history(client):
    room = Room(client, ball(1, 0, 0), history=50)
    room.step(5)
    room.call("room.restore", snapshot=room.call("room.snapshot")["snapshot"])
    refused(9, room.call, "query.point", point=[0, 0], tick=4)
    assert room.call("query.point", point=[0, 0], tick=5)["ids"] == [1]

"""Rays, points, overlaps, sweeps and predictions."""
import math
import random
import struct

import ledge
import pytest
from harness import Room, ball, block, near, refused

# Each finds all three sprites of the `row` fixture.
QUERIES = {
    "query.ray": {"from": [0, 0], "to": [100, 0], "all": True},
    "query.sweep": {"shape": {"circle": 1}, "by": [100, 0], "all": True},
    "query.overlap": {"shape": {"box": [200, 2]}},
}


@pytest.fixture
def row(client):
    return Room(client, block(3, 10, 20, -5, 5, type="static"), ball(1, 45, 0, 5, layer=2),
                block(2, 70, 80, -5, 5, sensor=True, layer=4))


def ids(result):
    return [hit["id"] for hit in result["hits"]]


def test_a_ray_gives_the_nearest_hit_or_all_in_order(row):
    (hit,) = row.call("query.ray", from_=[0, 0], to=[100, 0])["hits"]
    near([hit["id"], *hit["point"], *hit["normal"], hit["fraction"]], [3, 10, 0, -1, 0, 0.1])
    hits = row.call("query.ray", from_=[100, 0], to=[0, 0], all=True)
    assert ids(hits) == [2, 1, 3]
    near([hit["fraction"] for hit in hits["hits"]], [0.2, 0.5, 0.8])
    assert ids(row.call("query.ray", from_=[0, 0], to=[9, 0])) == []


def test_a_sweep_stops_at_first_touch(row):
    (hit,) = row.call("query.sweep", shape={"circle": 2}, pos=[0, 1], by=[80, 0])["hits"]
    near([hit["id"], *hit["point"], *hit["normal"], hit["fraction"]], [3, 10, 1, -1, 0, 0.1], 0.01)
    turned = row.call("query.sweep", shape={"box": [1, 8]}, angle=1.5707963, by=[60, 0])
    near(turned["hits"][0]["fraction"], 0.1)


def test_a_sprite_around_the_start_counts_only_with_inside(row):
    for method, args in [("query.ray", {"from": [15, 0], "to": [50, 0]}),
                         ("query.sweep", {"shape": {"circle": 1}, "pos": [15, 0], "by": [35, 0]})]:
        assert ids(row.call(method, **args)) == [1]
        hits = row.call(method, inside=True, all=True, **args)
        assert ids(hits) == [3, 1] and hits["hits"][0]["fraction"] == 0


def test_equal_hits_come_in_id_order(room):
    room.set(*(ball(number, 5, 0) for number in (9, 2, 5)))
    for method, args in QUERIES.items():
        assert ids(room.call(method, **args)) == [2, 5, 9]
    assert ids(room.call("query.ray", from_=[0, 0], to=[9, 0])) == [2]
    assert room.call("query.point", point=[5, 0])["ids"] == [2, 5, 9]


def test_an_overlaps_mtv_frees_the_given_shape(row):
    (hit,) = row.call("query.overlap", shape={"circle": 2}, pos=[21, 0])["hits"]
    near([hit["id"], *hit["mtv"], *hit["normal"], hit["depth"]], [3, 1, 0, 1, 0, 1])
    assert ids(row.call("query.overlap", shape={"circle": 2}, pos=[22, 0])) == []


def test_every_query_takes_mask_and_ignore(row):
    for method, args in QUERIES.items():
        assert sorted(ids(row.call(method, mask=6, **args))) == [1, 2]
        assert ids(row.call(method, mask=6, ignore=[2, 99], **args)) == [1]
        assert ids(row.call(method, mask=0, **args)) == []
    for args, found in [({}, [1]), ({"mask": 1}, []), ({"ignore": [1]}, [])]:
        assert row.call("query.point", point=[45, 0], **args)["ids"] == found


def test_queries_see_a_write_at_once_and_change_nothing(row):
    row.call("sprite.remove", ids=[3])
    row.set({"id": 1, "pos": [45, 50]}, ball(4, 90, 0))
    before = row.hash()
    for method, args in QUERIES.items():
        assert ids(row.call(method, **args)) == [2, 4]
    assert row.hash() == before


def test_a_ray_passes_through_a_notch_and_sees_no_inner_edge(room):
    room.set({"id": 1, "shape": {"tiles": ["#.#", "###"], "size": [10, 10]}})
    hits = room.call("query.ray", from_=[15, -10], to=[15, 30], all=True)["hits"]
    assert len(hits) == 1
    near(hits[0]["point"], [15, 10])
    assert room.call("query.point", point=[15, 5])["ids"] == []
    assert room.call("query.point", point=[10, 15])["ids"] == [1]


def test_a_bad_query_is_named(row):
    for key, method, args in [
        ("to", "query.ray", {"from": [0, 0]}), ("point", "query.point", {"point": [2e9, 0]}),
        ("shape", "query.overlap", {}), ("by", "query.sweep", {"shape": {"circle": 1}}),
        ("ignore", "query.point", {"point": [0, 0], "ignore": 1}),
        ("mask", "query.point", {"point": [0, 0], "mask": -1}),
        ("ticks", "query.predict", {"ticks": -1}),
    ]:
        assert key in refused(3, row.call, method, **args)


def test_a_prediction_is_exactly_the_begins_that_then_come(client):
    room = Room(client, block(1, -50, 50, 20, 22, type="static"), ball(2, -40, 0, vel=[50, 0]),
                ball(3, 0, 0, type="dynamic", restitution=0.8), ball(4, 30, 0), gravity=[0, 100])
    room.set({"id": 4, "to": [-60, 0]}, at=20)
    room.call("timer.set", name="spawn", every=70,
              calls=[["sprite.set", {"sprites": [ball(5, 9, 20)]}]])
    room.step(5)
    before = room.hash()
    predicted = room.call("query.predict", ticks=120)["contacts"]
    of_four = room.call("query.predict", ticks=120, ids=[4])["contacts"]
    assert room.hash() == before and room.take("contacts") == []
    assert predicted == [contact for contact in room.step(120) if contact["phase"] == "begin"]
    assert of_four == [contact for contact in predicted if 4 in (contact["a"], contact["b"])]
    assert 0 < len(of_four) < len(predicted)


def test_rays_in_bulk_answer_as_single_rays_do(client):
    dice = random.Random(2)
    shapes = [{"circle": 2}, {"box": [5, 1]}, {"capsule": [[0, 0], [3, 1]], "radius": 1},
              {"polygon": [[0, 0], [4, 0], [1, 1], [0, 4]]}, {"segment": [[0, 0], [5, 0]]},
              {"tiles": ["#.#", "###"], "size": [2, 2]}]
    room = Room(client, *({"id": 1 + i, "shape": shapes[i % 6], "angle": i, "layer": i % 4,
                           "pos": [dice.randrange(40), dice.randrange(40)], "vel": [60, 0],
                           "type": "kinematic" if i % 5 else "static",
                           "one_way": i % 7 == 0 and [0, 1]} for i in range(80)), history=3)
    room.step(3)
    rays = [tuple(dice.randrange(160) / 4 for _ in range(4)) for _ in range(150)] + [(1, 1, 1, 1)]
    for options in ({}, {"mask": 2, "ignore": list(range(30, 50))}, {"tick": 1}):
        packed = room.call("query.rays", packed=ledge.pack_rays(rays), **options)["packed"]
        expected = b""
        for ray in rays:
            hit, *_ = room.call("query.ray", from_=ray[:2], to=ray[2:], **options)["hits"] + [
                {"id": 0, "fraction": 1, "normal": [0, 0]}]
            expected += struct.pack("<Ifff", hit["id"], hit["fraction"], *hit["normal"])
        assert ledge.unpack_hits(packed) == ledge.unpack_hits(expected)


def test_bad_rays_are_named(row):
    assert row.call("query.rays", packed=b"")["packed"] == b""
    assert "packed" in refused(3, row.call, "query.rays", packed=b"\0" * 17)
    bad = ledge.pack_rays([(0, 0, 1, 1), (0, 0, math.nan, 1)])
    assert "packed[1].x1" in refused(3, row.call, "query.rays", packed=bad)

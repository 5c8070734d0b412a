"""What a contact says, and when one exists."""
import math
import struct

import pytest
from harness import Room, ball, block, near, refused

SQUARE = [[0, 0], [10, 0], [10, 10], [0, 10]]
CORNER = [[0, 0], [10, 0], [10, 4], [4, 4], [4, 10], [0, 10]]
# Each has its top at y = 0 around x = 0.
FLOORS = [
    {"rect": [-9, 0, 18, 9]}, {"segment": [[-9, 0], [9, 0]]},
    {"capsule": [[-9, 2], [9, 2]], "radius": 2}, {"polygon": [[-9, 0], [9, 0], [0, 9]]},
    {"polygon": [[-9, 0], [9, 0], [9, 9], [0, 5], [-9, 9]]},
    {"chain": [[-9, 0], [0, 0], [9, 0]]},
    {"compound": [{"tiles": ["##"], "size": [9, 9], "offset": [-9, 0]}]},
    {"compound": [{"box": [9, 4], "offset": [x, 2]} for x in (-4.5, 4.5)]},
    {"compound": [{"circle": 9, "offset": [0, 9]}]},
]
# Each reaches 1 below its origin.
PROBES = [{"circle": 1}, {"box": [2, 2]}, {"capsule": [[0, -2], [0, 0]], "radius": 1},
          {"segment": [[0, -2], [0, 1]]}, {"polygon": [[-1, -1], [1, -1], [0, 1]]}]


def story(contacts):
    return [(contact["tick"], contact["a"], contact["b"], contact["phase"]) for contact in contacts]


def phases(contacts):
    return [contact["phase"] for contact in contacts]


def test_a_contact_begins_stays_and_ends(room):
    room.set(ball(7, 0, 0), ball(3, 1.5, 0))
    assert [event["contacts"] for event in room.take("contacts")] == [[]], "no tick yet"
    begin, stay = room.step(2)
    assert story([begin, stay]) == [(1, 3, 7, "begin"), (2, 3, 7, "stay")]
    for contact in (begin, stay):
        near([*contact["mtv"], *contact["normal"], contact["depth"]], [0.5, 0, 1, 0, 0.5])
        near(contact["points"][0], [0.75, 0], 0.251)
        assert not {"toi", "impulse", "approx"} & set(contact)
    room.set({"id": 3, "pos": [9, 0]})
    assert room.step(3) == [{"tick": 3, "a": 3, "b": 7, "phase": "end"}]


def test_a_removed_sprites_end_comes_with_the_next_tick(room):
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    room.step()
    room.call("sprite.remove", ids=[2])
    assert room.take("contacts") == []
    assert story(room.step(2)) == [(2, 1, 2, "end")]


def test_a_sprite_made_again_under_its_old_id_is_a_new_contact(room):
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    room.step()
    room.call("sprite.remove", ids=[2])
    room.set(ball(2, 1, 0))
    assert phases(room.step(2)) == ["end", "begin", "stay"]


def test_contacts_come_by_tick_then_a_then_b(room):
    ids = [2**32 - 1, 4, 2**31, 17, 300]
    room.set(*(ball(number, 0, place / 10) for place, number in enumerate(ids)))
    found = story(room.step(2))
    assert len(found) == 20 and found == sorted(found) and all(a < b for _, a, b, _ in found)


@pytest.mark.parametrize("a", ["static", "kinematic", "dynamic"])
def test_every_pair_meets_but_static_with_static(client, a):
    for b in ("static", "kinematic", "dynamic"):
        contacts = Room(client, ball(1, 0, 0, type=a), ball(2, 1, 0, type=b)).step()
        assert len(contacts) == (0 if a == b == "static" else 1)


def test_each_layer_must_be_in_the_others_mask(room):
    room.set(ball(1, 0, 0, layer=2**31, mask=2), ball(2, 1, 0, layer=2, mask=1))
    assert room.step() == []
    room.set({"id": 2, "mask": 2**31 + 1})
    assert phases(room.step()) == ["begin"]
    room.set({"id": 1, "mask": 1})
    assert phases(room.step()) == ["end"]


def test_replacing_a_shape_keeps_or_ends_the_contact(room):
    room.set(ball(1, 0, 0), ball(2, 1.5, 0))
    room.step()
    room.set({"id": 1, "shape": {"box": [3, 3]}})
    (stay,) = room.step()
    assert stay["phase"] == "stay"
    near(stay["mtv"], [-1, 0])
    room.set({"id": 1, "shape": {"circle": 0.1}})
    assert phases(room.step()) == ["end"]


@pytest.mark.parametrize("floor", FLOORS, ids=lambda shape: next(iter(shape)))
def test_every_pairing_gives_the_same_mtv_as_a_contact_a_query_and_collide(client, floor):
    for probe in PROBES:
        placed = {"shape": probe, "pos": [0, -0.75]}
        room = Room(client, {"id": 1, **placed}, {"id": 2, "shape": floor})
        near(room.step()[0]["mtv"], [0, -0.25])
        near(room.call("query.overlap", ignore=[1], **placed)["hits"][0]["mtv"], [0, -0.25])
        near(client.call("collide", {"a": {"shape": floor}, "b": placed})["mtv"], [0, 0.25])
        room.set({"id": 1, "pos": [0, -1]})
        assert phases(room.step()) == ["end"], f"{probe} only touches"


def test_containment_in_any_spelling_of_a_polygon(client):
    for outline in (SQUARE, SQUARE[::-1], SQUARE + SQUARE[:1],
                    [[0, 0], [0, 0], [5, 0], *SQUARE[1:]]):
        room = Room(client, block(1, 1, 3, 4, 6), {"id": 2, "shape": {"polygon": outline}})
        near(room.step()[0]["mtv"], [-3, 0])


def test_angles_turn_from_x_towards_y(room):
    room.set({"id": 1, "shape": {"rect": [0, -1, 10, 2]}, "angle": math.pi / 2}, ball(2, 0, 10.5))
    near(room.step()[0]["mtv"], [0, -0.5])


def test_a_notch_is_empty_and_its_corner_pushes_both_ways(room):
    room.set(block(1, 5, 7, 5, 7), {"id": 2, "shape": {"polygon": CORNER}})
    assert room.step() == []
    room.set({"id": 1, "pos": [4, 4]})
    (contact,) = room.step()
    near(contact["mtv"], [1, 1])


def test_tiles_have_no_inner_edges_and_ragged_rows_are_padded(room):
    room.set(block(1, 14, 16, 13, 15), {"id": 2, "shape": {"tiles": ["###"] * 3, "size": [10, 10]}})
    near(room.step()[0]["mtv"], [0, -15])
    room.set({"id": 2, "shape": {"tiles": ["x. #", "#", "", "##"], "size": [10, 10]}})
    solid = [(row, column) for row in range(4) for column in range(4)
             if 2 in room.call("query.point", point=[10 * column + 5, 10 * row + 5])["ids"]]
    assert solid == [(0, 0), (0, 3), (1, 0), (3, 0), (3, 1)]


def test_a_looped_chain_is_hollow(room):
    room.set(ball(1, 5, 5), {"id": 2, "shape": {"chain": SQUARE, "loop": True}})
    assert room.step() == []
    room.set({"id": 1, "pos": [0.5, 5]})
    near(room.step()[0]["mtv"], [0.5, 0])
    room.set({"id": 2, "shape": {"chain": SQUARE}})
    assert phases(room.step()) == ["end"]


def test_collide_tests_bounding_boxes_and_circles_on_request(client):
    def collide(shape, pos, **args):
        return client.call("collide",
                           {"a": {"shape": shape}, "b": {"shape": shape, "pos": pos}, **args})

    assert not collide({"circle": 1}, [1.5, 1.8])["hit"]
    near(collide({"circle": 1}, [1.5, 1.8], method="box")["mtv"], [0, -0.2])
    assert not collide({"box": [6, 8]}, [9, 0], method="exact")["hit"]
    near(collide({"box": [6, 8]}, [9, 0], method="circle")["mtv"], [-1, 0])
    assert "method" in refused(3, collide, {"circle": 1}, [0, 0], method="guess")
    assert "b.pos" in refused(3, collide, {"circle": 1}, [0])


def test_a_lines_bounding_box_is_hit_at_every_quarter_turn(client):
    for quarters in range(4):
        line = {"shape": {"segment": [[-4, 0], [4, 0]]}, "angle": quarters * math.pi / 2}
        disc = {"shape": {"circle": 1}, "pos": [0.25, 0.25]}
        for a, b in ((line, disc), (disc, line)):
            near(client.call("collide", {"a": a, "b": b, "method": "box"})["depth"], 0.75)


@pytest.mark.parametrize("wall", [{"type": "static"}, {"sensor": True}])
@pytest.mark.parametrize("motion", [{"vel": [6000, 0]}, {"to": [100, 0]}])
def test_a_fast_sprite_meets_what_it_passes(room, motion, wall):
    room.set(ball(1, 0, 0, **motion), block(2, 50, 52, -9, 9, **wall))
    begin, end = room.step()
    assert story([begin, end]) == [(1, 1, 2, "begin"), (1, 1, 2, "end")]
    near([begin["toi"], begin["depth"], *begin["normal"]], [0.49, 0, -1, 0])
    near(begin["points"][0], [50, 0], 0.01)
    near(room.get(1)["pos"], [100, 0])


def test_a_teleport_meets_nothing_on_the_way(room):
    room.set(ball(1, 0, 0), block(2, 50, 52, -9, 9))
    room.step()
    room.set({"id": 1, "pos": [100, 0]})
    assert room.step() == []


def test_a_sweep_that_ends_inside_has_both_toi_and_depth(room):
    room.set(ball(1, 0, 0, to=[50, 0]), block(2, 50, 60, -9, 9))
    (begin,) = room.step()
    near([begin["toi"], *begin["mtv"]], [0.98, -1, 0])


def test_two_fast_sprites_meet_only_if_they_cross_at_the_same_time(client):
    head_on = Room(client, ball(1, 0, 0, to=[100, 0]), ball(2, 100, 0, to=[0, 0])).step()
    near(head_on[0]["toi"], 0.49)
    assert Room(client, ball(1, 0, 0, to=[100, 0]), ball(2, 50, -10, to=[50, 90])).step() == []


def test_a_fast_spin_is_swept(room):
    blade = {"id": 1, "shape": {"segment": [[0, 0], [10, 0]]}, "spin": 60 * math.pi / 2}
    room.set(blade, ball(2, 5, 5, 0.01))
    contacts = room.step()
    assert phases(contacts) == ["begin", "end"]
    near(contacts[0]["toi"], 0.5, 0.01)


@pytest.mark.parametrize("shape", [
    {"rect": [0, 0, 1e6, 1]}, {"capsule": [[1, 0.5], [1e6 - 1, 0.5]], "radius": 0.5},
    {"tiles": ["##"], "size": [5e5, 1]}, {"compound": [{"rect": [0, 0, 1e6, 1]}] * 2}])
def test_long_thin_shapes_overlap_by_a_little_of_their_width(room, shape):
    room.set({"id": 1, "shape": shape}, {"id": 2, "shape": shape, "pos": [0, 1]})
    assert room.step() == []
    room.set({"id": 2, "pos": [0, 0.999]})
    near(room.step()[0]["mtv"], [0, -0.001], 1e-6)


def test_a_sprite_teleported_out_of_a_contact_meets_the_same_sprite_anew(room):
    room.set(ball(1, 0, 0), ball(2, 1, 0))
    room.step()
    room.set({"id": 2, "pos": [-10, 0], "to": [10, 0]})
    contacts = room.step()
    assert phases(contacts) == ["end", "begin", "end"]
    near(contacts[1]["toi"], 0.4)


def test_packed_and_plain_break_the_tie_alike_for_a_ball_on_a_corner(room):
    room.call("subscribe", topic="contacts", packed=True, **{"as": "packed"})
    room.set(ball(1, 0.006, 0.001, 0.001), {"id": 2, "pos": [0.006, 0.005], "angle": math.pi,
             "shape": {"polygon": [[0, 0], [0.004, 0], [0, 0.004]]}})
    room.call("clock.step")
    events = {event.get("as"): event for event in room.take("contacts")}
    near(struct.unpack("<12xff", events["packed"]["packed"]), events[None]["contacts"][0]["mtv"],
         1e-8)

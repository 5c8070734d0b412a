"""Questions whose answers show how much work was counted. Each is given an empty room."""
import bisect

from .builder import box, circle, polar, regular
from .probes import collide, compound


def first_true(room, ask, limit):
    """Bisects for the least number that `ask` is true of. The transcript keeps none of it."""
    kept = len(room.client.transcript)
    number = bisect.bisect_left(range(limit), True, key=ask)
    del room.client.transcript[kept:]
    assert 0 < number < limit, number
    return number


def at(shape, x, y):
    return shape | {"offset": [x, y]}


def fill_the_budget(room, small, large):
    """Pads two lists of parts until the search for their MTV just runs out of work, and asks on
    each side of that. The padding lies far to the right, and its boxes meet though it does not."""
    def rail(count, x, y):
        return at({"chain": [[k % 2 * 4, k % 2 * 4] for k in range(count + 1)]}, x, y)

    def runs_out(coarse, fine):
        a = compound(*small, rail(coarse + 1, 201, 0), rail(fine + 1, 201, 20),
                     at(circle(1), 200, 42))
        b = compound(*large, rail(60, 200, 0), rail(1, 200, 20), at(circle(1), 200, 40.01),
                     at(circle(1), 900, 0))
        return collide(room, a, b, [0, 0]).get("approx", False)

    coarse = first_true(room, lambda count: runs_out(count, 0), 3000) - 1
    fine = first_true(room, lambda count: runs_out(coarse, count), 200)
    runs_out(coarse, fine - 1)
    runs_out(coarse, fine)


def tile_work(room):
    """Bars beside a tooth of a comb, each a little farther off; then lines along its tips."""
    comb = {"tiles": 20 * ["#." * 20], "size": [1, 1]}
    bars = [{"rect": [1 + 2 ** -20 + k * 2 ** -26, 2, 0.5, 1]} for k in range(40)]
    fill_the_budget(room, bars, [comb])
    fill_the_budget(room, 30 * [{"segment": [[0, 20], [40, 20]]}], [comb])


def fence_work(room):
    """Discs of many sizes and many sides, with dots in the corners of their boxes."""
    for radius in 0.6, 1.2, 10:
        ring = [at(circle(0.1), *point) for point in regular(60, radius + 0.3)]
        fill_the_budget(room, [{"polygon": regular(100, radius)}], ring)


def range_work(room):
    """A ball deep in a row of boxes, whose way out is far beyond the first that is tried."""
    row = [at(box(width, 40), x, 0) for width, x in ((1, -0.5), (1, 0.5), (9, -5.5), (9, 5.5))]
    fill_the_budget(room, [circle(0.01)], row)


def falling_on_stairs(room):
    """A body falls on so many nearly level parts that its sweep runs out of work. Each is met a
    little sooner than the last, so the time of impact tells how far the sweep got."""
    room.call("subscribe", topic="contacts")
    stairs = [at(box(40, 10), k * 1e-4, k * 1e-8) for k in range(800)]
    # These lie 1.5 and 3 slops lower, and are charged for only if they count as neighbours.
    lower = [at(box(40, 10), 0, -depth) for depth in 20 * [0.075, 0.15]]
    room.wall(compound(*stairs, *lower), 0, -5)
    feet = [at(box(10), k * 1e-2, -k * 1e-5) for k in range(16)]
    room.body(compound(*feet), 0, 15, vel=[0, -1200], spin=1e-9, restitution=1, gravity_scale=0)
    room.step(1)


def sweeping_in_stages(room, blade_counts=(1100, 1450)):
    """A fan turns past dots that it just misses, and hits one in the last stage of its sweep. With
    more stages it would run out of work first."""
    room.call("subscribe", topic="contacts")
    near = [at(circle(0.01), 101 + k * 1e-4, 0) for k in range(1000)]
    for blades in blade_counts:
        room.wall(compound(*near, at(circle(0.01), *polar(99, 2.5))))
        room.add({"chain": [[k % 2 * 100, 0] for k in range(blades + 1)]}, spin=180)
        room.step(1)
        room.clear()


def too_many_stages(room):
    """This fan does run out, and with fewer stages would not."""
    sweeping_in_stages(room, [1800])


PROBES = [tile_work, fence_work, range_work]
HEAVY_PROBES = [falling_on_stairs, sweeping_in_stages, too_many_stages]

"""The largest and most awkward shapes that the limits allow."""
import math

SIDE = 1024


def ring(count=4096, radius=100):
    return [[radius * math.cos(math.tau * i / count), radius * math.sin(math.tau * i / count)]
            for i in range(count)]


def checkerboard(side=SIDE, odd=0):
    rows = ["#." * (side // 2), ".#" * (side // 2)]
    return {"tiles": [rows[(row + odd) % 2] for row in range(side)], "size": [1, 1]}


def dots():
    """Every other tile of every other row, so that two can slide through each other."""
    return {"tiles": ["#." * (SIDE // 2), ""] * (SIDE // 2), "size": [1, 1]}


def ragged():
    """2 KB that stand for 2^20 tiles."""
    return {"tiles": ["#" * SIDE] + [""] * (SIDE - 1), "size": [1, 1]}


def fan():
    """A chain whose every line ends at the origin, and keeps to one side of it."""
    return {"chain": [point for tip in ring(4200)[:2048] for point in ([0, 0], tip)]}


def slanted_comb():
    """Each of its 1,024 teeth has a box that meets most of the others'."""
    points = [[4 * tooth + x, y] for tooth in range(1024)
              for x, y in ((0, 0), (0, 4000), (1, 4000), (1, 0))]
    points[0][1] = points[-1][1] = -5
    return {"polygon": [[x - y, x + y] for x, y in points]}


def heap_of(shape, count=1024):
    return {"compound": [shape] * count}

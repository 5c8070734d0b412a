"""Which scenes the golden files of each rules number are made from."""
from typing import Callable, NamedTuple, Sequence

from . import margins, probes, random_worlds, samples, thresholds, tour, work
from .rules2 import bodies, scripted, states, walkers, worlds


class Scenes(NamedTuple):
    themes: Sequence[type] = ()  # of random worlds
    matches: Sequence[Callable] = ()  # each takes a client, and returns the room to record
    digested: Sequence[Callable] = ()  # those matches whose replays are pinned too
    heavy_matches: Sequence[Callable] = ()
    probes: Sequence[Callable] = ()  # each takes an empty room, and its calls are transcribed
    heavy_probes: Sequence[Callable] = ()
    sessions: Sequence[Callable] = ()  # the same, but each takes a client
    killed: Sequence[Callable] = ()  # matches that are open when the server is killed


# By the oldest rules that have them.
ADDED = {
    1: Scenes(themes=random_worlds.THEMES,
              matches=[*samples.SCENES, *thresholds.SCENES, random_worlds.unmoved_parts],
              digested=thresholds.DIGESTED_SCENES, heavy_matches=thresholds.HEAVY_SCENES,
              probes=probes.PROBES + margins.PROBES + work.PROBES,
              heavy_probes=probes.HEAVY_PROBES + work.HEAVY_PROBES),
    # Under rules 1 the tour is in the files that came with the release, beside generate.py.
    2: Scenes(themes=worlds.THEMES + scripted.THEMES,
              matches=[*tour.SCENES, *bodies.SCENES, *walkers.SCENES, *scripted.SCENES,
                       *states.SCENES],
              digested=tour.SCENES + walkers.DIGESTED_SCENES + [scripted.brawl],
              probes=bodies.PROBES + scripted.PROBES,
              heavy_probes=[probes.hard_tangles, work.falling_on_stairs, *bodies.HEAVY_PROBES],
              sessions=states.SESSIONS, killed=states.KILLED),
}


def catalog(rules: int) -> Scenes:
    """All that those rules can play."""
    known = [scenes for since, scenes in ADDED.items() if since <= rules]
    scenes = Scenes(*([scene for part in parts for scene in part] for parts in zip(*known)))
    # Most are about geometry that all rules share, and too slow to repeat.
    return scenes._replace(heavy_probes=known[-1].heavy_probes)

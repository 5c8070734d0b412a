"""A few rounds of the soak, so that it still runs when it is wanted, and its verdict."""
import asyncio
import random

import pytest
from soak import ALLOWED_GROWTH, soak, soaked_server, what_grew


def test_a_few_rounds_get_the_right_answers_and_end_in_a_clean_exit():
    with soaked_server() as server:
        samples = asyncio.run(soak(server, 0, random.Random(1), core_share=99))
    assert len(samples) == 4 and all(sample[name] for sample in samples for name in ALLOWED_GROWTH)


@pytest.mark.parametrize("name", ALLOWED_GROWTH)
def test_steady_growth_fails_but_warming_up_and_a_spike_do_not(name):
    def verdict(values):
        return what_grew([{**dict.fromkeys(ALLOWED_GROWTH, 9), name: value} for value in values])

    leak_per_round = (ALLOWED_GROWTH[name] + 1) / 50
    assert verdict([leak_per_round * count for count in range(100)]) == [name]
    assert verdict([min(count, 25) * 1e6 for count in range(100)]) == []
    assert verdict([0] * 99 + [1e6]) == []

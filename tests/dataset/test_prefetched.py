from concurrent.futures import ThreadPoolExecutor

import pytest

from reportgen.concurrency import prefetched


def test_results_come_in_order_and_only_so_far_ahead():
    taken = []

    def items():
        for n in range(10):
            taken.append(n)
            yield n

    with ThreadPoolExecutor(2) as pool:
        found = [(result, len(taken)) for result in prefetched(str, items(), pool=pool, ahead=2)]
    assert found == [(str(n), min(n + 3, 10)) for n in range(10)]


@pytest.mark.parametrize(("second", "error"), [("x", ValueError), ("2", OSError)])
def test_of_two_errors_the_earlier_is_raised(second, error):
    def items():
        yield from ["1", second]
        raise OSError

    with ThreadPoolExecutor(2) as pool:
        results = prefetched(int, items(), pool=pool, ahead=5)
        assert next(results) == 1
        with pytest.raises(error):
            list(results)

import threading
from itertools import count, islice

import pytest

from longear import jobs


def keyed(numbers):
    return ((str(number), number) for number in numbers)


def test_results_come_in_order_with_their_items():
    results = jobs.run(keyed(range(20)), lambda n: n * n, {}, workers=3)
    assert list(results) == [(n, n * n) for n in range(20)]


def test_a_second_run_does_only_what_the_first_left():
    ledger, done = {}, []

    def fail_at_five(number):
        if number == 5:
            raise RuntimeError("killed")
        return 0

    with pytest.raises(RuntimeError):
        list(jobs.run(keyed(range(8)), fail_at_five, ledger, workers=2))
    list(jobs.run(keyed(range(8)), lambda n: done.append(n) or 0, ledger))
    assert done == [5, 6, 7]


def test_an_endless_stream_is_drawn_just_ahead_of_the_work():
    numbers = count()
    list(islice(jobs.run(keyed(numbers), str, {}, workers=2), 10))
    assert next(numbers) < 20


def test_out_of_order_a_slow_item_holds_up_no_other():
    others_done = threading.Event()
    results = jobs.run(keyed(range(9)), lambda n: n or others_done.wait(60), {}, 2, ordered=False)
    assert [item for item, _ in islice(results, 8)] == list(range(1, 9))
    others_done.set()
    assert list(results) == [(0, True)]


def test_a_key_that_comes_twice_is_worked_on_once():
    done = []
    items = [("same", "a"), ("same", "b")]
    results = jobs.run(items, lambda item: done.append(item) or 1, {}, 2, ordered=False)
    assert (list(results), done) == ([("a", 1), ("b", 1)], ["a"])


@pytest.mark.parametrize("workers", [2, jobs.HERE])
def test_a_rescued_item_is_yielded_but_not_finished(workers):
    ledger = {}
    results = jobs.run(keyed([2, 0, 4]), lambda n: 8 / n, ledger, workers, rescue=lambda *_: "no")
    assert list(results) == [(2, 4), (0, "no"), (4, 2)]
    assert ledger == {"2": 4, "4": 2}


def test_brief_items_run_side_by_side_and_a_long_one_here_before_the_next_is_drawn():
    both, drawn, caller = threading.Barrier(2, timeout=30), [], threading.current_thread()

    def work(number):
        if number < 2:
            both.wait()
        return threading.current_thread() is caller

    items = keyed(drawn.append(number) or number for number in range(4))
    results = jobs.run(items, work, {}, jobs.BriefOnThreads(2, lambda number: number < 2))
    assert list(islice(results, 3)) == [(0, False), (1, False), (2, True)] and drawn == [0, 1, 2]

import threading

from bellman_tui.workbench.jobs import Job


def test_quick_work_does_not_ask_for_a_second_drawing():
    woken = threading.Event()
    assert Job(lambda: 3, woken.set, patience=None).result() == 3
    assert not woken.is_set()


def test_slow_work_wakes_its_caller():
    woken, go = threading.Event(), threading.Event()
    job = Job(go.wait, woken.set, patience=0)
    assert not job.done
    go.set()
    assert woken.wait(30)
    assert job.done

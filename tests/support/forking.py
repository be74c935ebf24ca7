"""For a test's own process: run a function in a fork of it."""

import multiprocessing
import warnings

import frame_metrics as fm

HANG_SECONDS = 60


def in_fork(work):
    """What the function returns, or "refused" for the error that names spawn, or "hung"."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(outcome(work)))
    with warnings.catch_warnings():
        # From 3.12, Python warns of any fork beside other threads.
        warnings.simplefilter("ignore", DeprecationWarning)
        child.start()
    sender.close()
    with receiver:
        answer = receiver.recv() if receiver.poll(HANG_SECONDS) else "hung"
    child.kill()
    child.join()
    return answer


def outcome(work):
    try:
        return work()
    except fm.MetricsError as error:
        return "refused" if "spawn" in str(error) else repr(error)

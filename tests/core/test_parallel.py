import os
import subprocess
import sys
from itertools import count, islice

import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.core.outputs import guarded
from spacy_distsem.core.parallel import checkpoints, map_shards


def test_workers_give_results_in_order_and_pass_errors_through():
    def square(number):
        if number == 20:
            raise DistsemError("Shard 20 is bad.")
        return number * number, os.getpid()

    results = map_shards(square, range(30), processes=2)
    squares, processes = zip(*islice(results, 20), strict=True)
    assert squares == tuple(number * number for number in range(20))
    assert os.getpid() not in processes
    with pytest.raises(DistsemError, match=r"^Shard 20 is bad\.$"):
        next(results)


@pytest.mark.parametrize(("shards", "processes"), [(50, None), (1, 4), (50, 1)])
def test_a_small_job_starts_no_worker(shards, processes):
    found = map_shards(lambda _: os.getpid(), range(shards), processes=processes)
    assert list(found) == [os.getpid()] * shards


def test_few_shards_are_in_flight():
    shards = count()
    results = map_shards(str, shards, processes=2)
    assert next(results) == "0"
    results.close()
    assert next(shards) < 10


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from spacy_distsem.core.parallel import map_shards\n"
        "print('started')\n"
        "def double(n): return 2 * n\n"
        "print(list(map_shards(double, range(4), processes=2)))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("started\n[0, 2, 4, 6]\n", "")


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time\n"
        "from spacy_distsem.core.parallel import map_shards\n"
        "for _ in map_shards(time.sleep, [0, 600, 600], processes=2): os._exit(7)"
    )
    # The workers share the output pipes, so this returns only when they have ended too.
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert run.returncode == 7


def test_a_killed_worker_gets_a_message():
    with pytest.raises(DistsemError, match="fewer --processes"):
        list(map_shards(os._exit, [1, 1, 1], processes=2))


def test_bad_settings_are_refused():
    with pytest.raises(DistsemError, match="processes is 0"):
        list(map_shards(str, [1], processes=0))
    with pytest.raises(DistsemError, match="No Dask scheduler answers at nonsense://"):
        list(map_shards(str, [1], scheduler="nonsense://"))


class TestCheckpoints:
    def run(self, folder, key, *, stop=None):
        """The shards that had to be computed."""
        computed = []

        def work(number):
            if stop and number == 3:
                raise stop
            computed.append(number)
            return str(number)

        with guarded("test") as outputs:
            output = outputs.claim(folder / "out").path
            with checkpoints(output, key, encode=str.encode, decode=bytes.decode) as saved:
                assert list(map_shards(work, range(5), saved=saved)) == list("01234")
        assert saved.reused == 5 - len(computed)
        return computed

    @pytest.fixture
    def interrupted(self, tmp_path):
        with pytest.raises(KeyboardInterrupt):
            self.run(tmp_path, ["a", 1], stop=KeyboardInterrupt)
        return tmp_path

    def test_a_run_resumes_and_then_leaves_nothing(self, interrupted):
        assert self.run(interrupted, ["a", 1]) == [3, 4]
        assert not list(interrupted.iterdir())

    def test_other_settings_start_again(self, interrupted):
        assert self.run(interrupted, ["a", 2]) == [0, 1, 2, 3, 4]

    @pytest.mark.parametrize("length", [0, 4])
    def test_a_shard_that_was_cut_short_is_done_again(self, interrupted, length):
        os.truncate(next(interrupted.rglob("1.shard")), length)
        assert self.run(interrupted, ["a", 1]) == [1, 3, 4]

    def test_bad_input_leaves_nothing(self, tmp_path):
        with pytest.raises(DistsemError):
            self.run(tmp_path, [], stop=DistsemError("bad"))
        assert not list(tmp_path.iterdir())

import joblib
from distributed import Client, LocalCluster

from labelbudget import compare


def test_a_cluster_gives_the_same_study_as_one_worker():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        LocalCluster(dashboard_address=None, **options) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        study = compare(repeats=24)
        tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(tasks) == 2
    assert min(tasks.values()) > 0
    assert study == compare(repeats=24, workers=1)

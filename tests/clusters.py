"""A real Dask cluster, and a guard against silent copies to the host."""

from contextlib import contextmanager

import gumathpy as gm


def refuse_host_copy(self, *arguments, **keywords):
    raise TypeError("np.asarray was called on an Array, which a GPU would refuse")


def forbid_host_copies():
    """Makes this process's CPU arrays refuse `np.asarray`, as GPU arrays do."""
    gm.Array.__array__ = refuse_host_copy


@contextmanager
def local_cluster(folder):
    """A client of two worker processes on loopback, in which `np.asarray` of an Array fails."""
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            # With no dashboard, the scheduler would still take port 8787 for its health checks.
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
            memory_limit=0,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(forbid_host_copies)
        yield client

"""The resumable job runner: work that is finished is written down, and never done again."""

from longear.jobs.atomic import exclusive, replacing, scratch, sweep
from longear.jobs.progress import Progress, no_progress
from longear.jobs.ray_cluster import Cluster, Sent, cluster
from longear.jobs.runner import Ledger, run
from longear.jobs.workers import HERE, BriefOnThreads, Workers, cores

__all__ = [
    "HERE",
    "BriefOnThreads",
    "Cluster",
    "Ledger",
    "Progress",
    "Sent",
    "Workers",
    "cluster",
    "cores",
    "exclusive",
    "no_progress",
    "replacing",
    "run",
    "scratch",
    "sweep",
]

"""Runs jobs on all cores, with progress and cancelling.

Jobs start on one thread, which others join if jobs take long enough. If the cores still
idle, and enough work is left, joblib's worker processes start in the background and take over when ready.
"""

from .cancelling import Cancelled, checked_by, checkpoint
from .jobs import Job, Progress, as_a_job, no_progress, part_of, shared
from .running import map_on_threads, run_jobs
from .threadpools import single_threaded_blas

__all__ = [
    "Cancelled",
    "Job",
    "Progress",
    "as_a_job",
    "checked_by",
    "checkpoint",
    "map_on_threads",
    "no_progress",
    "part_of",
    "run_jobs",
    "shared",
    "single_threaded_blas",
]

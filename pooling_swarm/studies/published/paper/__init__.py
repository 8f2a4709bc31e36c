"""The experiments, figures and claims of Lee, Lawry and Winfield (IJCAI 2018)."""

from pooling_swarm.studies.published.paper.report import STUDY

__all__ = ['STUDY']

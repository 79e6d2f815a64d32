"""SimClusters' offline step: communities of sources that the same readers like.

Source: Satuluri et al. (2020), "SimClusters: Community-Based Representations for Heterogeneous
Recommendations at Twitter", KDD.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.core.arrays import EPSILON, Floats, Integers, l2_normalize, top_k


@dataclass(frozen=True)
class CommunityConfig:
    max_sources: int = 1000
    """Only this many of the most liked sources are clustered."""
    neighbours: int = 3
    """Two sources are linked if each is among this many of the other's nearest."""
    min_correlation: float = 0.1
    min_interest: float = 0.1
    """A smaller entry of a reader's unit vector over the communities counts as zero."""
    propagation_rounds: int = 10


COMMUNITIES = CommunityConfig()


@dataclass(frozen=True)
class Communities:
    """Each source's community, and how interested each reader is in each community."""

    membership: csr_array
    """X's V, source by community: one community a source, weighted down if it is a large one."""
    reader_ids: Integers
    """Sorted."""
    ties: Floats
    """X's U: a unit vector for each of those readers."""

    @classmethod
    def find(cls, readers: Integers, sources: Integers, source_count: int) -> Self:
        """From the reader and the source of each like."""
        reader_ids, reader_rows = np.unique(readers, return_inverse=True)
        shape = len(reader_ids), source_count
        likes = csr_array((np.ones(len(readers)), (reader_rows, sources)), shape)
        totals = likes.sum(axis=0)
        members = top_k(totals, COMMUNITIES.max_sources, totals > 0)
        labels = np.unique(_propagate_labels(_links(likes[:, members])), return_inverse=True)[1]
        weights = (np.bincount(labels, totals[members]) + 1) ** -0.5
        membership = csr_array((weights[labels], (members, labels)), (source_count, len(weights)))
        by_community = (likes @ membership).astype(np.float32).toarray()
        return cls(membership, reader_ids, _strong(by_community))

    def ties_of(self, liked_sources: Integers) -> Floats:
        known = liked_sources[liked_sources < self.membership.shape[0]]
        return _strong(self.membership[known].sum(axis=0))

    def post_vectors(
        self, posts: Integers, readers: Integers, weights: Floats, count: int
    ) -> Floats:
        """Each like adds its reader's vector to the post."""
        at = np.searchsorted(self.reader_ids, readers).clip(max=len(self.reader_ids) - 1)
        weights = (weights * (self.reader_ids[at] == readers)).astype(np.float32)
        likes = csr_array((weights, (posts, at)), (count, len(self.reader_ids)))
        return l2_normalize(likes @ self.ties)


def _strong(ties: Floats) -> Floats:
    ties = l2_normalize(ties)
    return l2_normalize(np.where(ties > COMMUNITIES.min_interest, ties, 0))


def _links(likes: csr_array) -> Floats:
    """Correlations between sources over readers, kept where each is among the other's nearest."""
    shares = (likes / likes.sum(axis=1).clip(min=1)[:, None]).sqrt()
    mean = shares.mean(axis=0)
    covariance = (shares.T @ shares).toarray() / shares.shape[0] - np.outer(mean, mean)
    deviation = np.sqrt(covariance.diagonal().clip(min=0)) + EPSILON
    links = covariance / np.outer(deviation, deviation)
    np.fill_diagonal(links, 0)
    is_near = links >= np.sort(links, axis=1)[:, -min(COMMUNITIES.neighbours, len(links)), None]
    return np.where(is_near & is_near.T & (links > COMMUNITIES.min_correlation), links, 0)


def _propagate_labels(links: Floats) -> Integers:
    """X samples communities by Metropolis-Hastings; for a thousand sources a vote is enough."""
    labels = np.arange(len(links))
    for _ in range(COMMUNITIES.propagation_rounds):
        for source in np.flatnonzero(links.any(axis=1)):
            labels[source] = np.bincount(labels, links[source]).argmax()
    return labels

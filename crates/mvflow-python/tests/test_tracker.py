"""Steering a tracker."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mvflow
from mvflow import Status


def test_points_are_removed_added_masked_and_predicted(clip):
    tracker = mvflow.Tracker(max=20, max_level=0, window=7, margin=15)
    first = tracker.step(clip[0])
    tracker.remove(first.id[:2])
    tracker.remove(first.id[1])
    tracker.add([(70.5, 60.25)])
    second = tracker.step(clip[3], predictions=[[1, 0, 9], [0, 1, -6], [0, 0, 1]])
    assert list(second.status[:2]) == [Status.REMOVED] * 2
    assert second.xy[20].tolist() == [70.5, 60.25]
    kept = second.tracked[:20]
    assert kept.sum() > 10
    assert_allclose((second.xy[:20] - first.xy)[kept] - (9, -6), 0, atol=0.05)

    third = tracker.step(clip[0], predictions={20: (61, 66)}, mask=np.indices((120, 160))[1] < 80)
    assert_allclose(third.xy[third.id == 20], [(61.5, 66.25)], atol=0.05)
    assert (third.xy[third.tracked, 0] < 80).all()
    tracker.clear_mask()
    tracker.remove(third.id[third.tracked][:10])
    assert (tracker.step(clip[0]).xy[:, 0] > 90).any()


def test_a_later_match_equals_one_in_the_step(clip):
    tracker = mvflow.Tracker(max=30, stereo=True)
    tracker.remove(tracker.step(clip[0]).id[0])
    tracks = tracker.step(clip[1], right=clip[2])
    later = tracker.match(clip[2])
    assert_array_equal(later.status, tracks.right.status)
    assert_array_equal(later.xy, tracks.right.xy)
    assert_allclose(np.median((later.xy - tracks.xy)[later.tracked], axis=0), (3, -2), atol=0.05)


def test_a_refused_step_leaves_the_tracker_as_it_was(clip):
    tracker, untouched = mvflow.Tracker(), mvflow.Tracker()
    tracker.step(clip[0]), untouched.step(clip[0])
    tracker.remove([10**6])
    with pytest.raises(ValueError, match="1000000"):
        tracker.step(clip[1])
    with pytest.raises(ValueError, match="homography"):
        tracker.step(clip[1], predictions=np.zeros((3, 3)))
    assert_array_equal(tracker.step(clip[1]).xy, untouched.step(clip[1]).xy)

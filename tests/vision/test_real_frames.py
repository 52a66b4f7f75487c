"""Segmenting real RGB-D frames, with no model. `-s` prints the figures."""

import pytest
from labelled_frames import score


@pytest.mark.parametrize(
    ("source", "objects", "at_a_pixel", "with_no_pixel"),
    [("osd", 118, 109, 107), ("cleargrasp", 14, 9, 9), ("arc2017", 8, 2, 2)],
)
def test_objects_are_found_and_wrong_results_say_so(
    start, reference_data, source, objects, at_a_pixel, with_no_pixel
):
    folder = reference_data / "frames" / source
    counts, seconds = score(start(backend="frames", options={"folder": str(folder)}, live=False), folder)
    print(f"\n{source}: {dict(counts)}, {seconds:.3f} CPU s a frame")
    assert counts["objects"] == objects
    assert counts["at a pixel"] >= at_a_pixel and counts["with no pixel"] >= with_no_pixel
    assert 2 * counts["wrong, with a note"] >= objects - counts["at a pixel"]
    assert source != "osd" or 2 * counts["right, with a note"] <= counts["at a pixel"]

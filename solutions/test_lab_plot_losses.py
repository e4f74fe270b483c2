import pytest

LOSSES = [1.1, 0.7, 0.5, 0.45]


def test_curve(submission, plots):
    submission.plot_losses(LOSSES)
    assert any(list(line.y) == pytest.approx(LOSSES) for plot in plots() for line in plot.lines)


@pytest.mark.message(en="Label both axes.", de="Beschriften Sie beide Achsen.")
def test_labels(submission, plots):
    submission.plot_losses(LOSSES)
    assert any(plot.xlabel and plot.ylabel for plot in plots())

import numpy as np
import pytest
from scipy import stats

from simulator.experiments.statistics import critical_t, estimate
from simulator.experiments.survey import survey
from simulator.experiments.training import train
from simulator.world.loading import load_level


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 19, 100, 999, 50_000])
def test_the_critical_value_is_students(freedom):
    assert critical_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-9)


def test_one_run_has_no_interval():
    mean, margin = estimate(np.array([[1.0, 2.0]]))
    assert mean.tolist() == [1, 2] and np.isnan(margin).all()


def test_the_windows_bands_are_the_figures(plain):
    level = load_level("book")
    learned = train(level, level.settings.changed({"algorithm": "sarsa"}), 6, 3, curves=True)
    expected = stats.t.ppf(0.975, 2) * stats.sem(learned.lengths)
    np.testing.assert_allclose(survey(level, learned.runs).curves["steps"].margin, expected, atol=1e-9)

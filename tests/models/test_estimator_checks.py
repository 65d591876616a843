import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from workbench import models, preprocessing

ESTIMATORS = [
    value()
    for package in (models, preprocessing)
    for value in map(package.__dict__.get, package.__all__)
    if isinstance(value, type) and hasattr(value, "fit")
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)

"""scikit-learn estimators that take frames with categories and missing values."""

from workbench.models.baseline import BaselineClassifier, BaselineRegressor
from workbench.models.best_variable import BestVariableClassifier, BestVariableRegressor
from workbench.models.ensembles.adaboost import AdaBoostClassifier, AdaBoostRegressor
from workbench.models.ensembles.bagging import BaggingClassifier, BaggingRegressor
from workbench.models.ensembles.forest import RandomForestClassifier, RandomForestRegressor
from workbench.models.ensembles.gradient import GradientBoostingClassifier, GradientBoostingRegressor
from workbench.models.ensembles.rotation import RotationForestClassifier, RotationForestRegressor
from workbench.models.kernel.kpclr import KPCLR
from workbench.models.kernel.kpcr import KPCR
from workbench.models.linear.burgess import Burgess
from workbench.models.linear.least_squares import Linear
from workbench.models.linear.logit import Logit
from workbench.models.linear.mars import MarsClassifier, MarsRegressor
from workbench.models.linear.multinomial import MultinomialLogit
from workbench.models.linear.ordinal import OrdinalLogit
from workbench.models.linear.scorecard import Scorecard
from workbench.models.linear.shrinkage import LassoClassifier, LassoRegressor, RidgeClassifier, RidgeRegressor
from workbench.models.linear.stepwise import StepwiseLogit
from workbench.models.meta.many_classes import OneVersusAll, OneVersusOne
from workbench.models.meta.segmented import SegmentedClassifier, SegmentedRegressor
from workbench.models.meta.stack import StackClassifier, StackRegressor
from workbench.models.meta.two_stage import TwoStageClassifier, TwoStageRegressor
from workbench.models.neural.mlp import MLPClassifier, MLPRegressor
from workbench.models.svm.lp import LPClassifier
from workbench.models.svm.svm import SVMClassifier, SVMRegressor
from workbench.models.trees.estimators import TreeClassifier, TreeRegressor
from workbench.models.trees.rules import RuleSet
from workbench.models.trees.settings import TreeSettings

__all__ = [
    "KPCLR",
    "KPCR",
    "AdaBoostClassifier",
    "AdaBoostRegressor",
    "BaggingClassifier",
    "BaggingRegressor",
    "BaselineClassifier",
    "BaselineRegressor",
    "BestVariableClassifier",
    "BestVariableRegressor",
    "Burgess",
    "GradientBoostingClassifier",
    "GradientBoostingRegressor",
    "LPClassifier",
    "LassoClassifier",
    "LassoRegressor",
    "Linear",
    "Logit",
    "MLPClassifier",
    "MLPRegressor",
    "MarsClassifier",
    "MarsRegressor",
    "MultinomialLogit",
    "OneVersusAll",
    "OneVersusOne",
    "OrdinalLogit",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RidgeClassifier",
    "RidgeRegressor",
    "RotationForestClassifier",
    "RotationForestRegressor",
    "RuleSet",
    "SVMClassifier",
    "SVMRegressor",
    "Scorecard",
    "SegmentedClassifier",
    "SegmentedRegressor",
    "StackClassifier",
    "StackRegressor",
    "StepwiseLogit",
    "TreeClassifier",
    "TreeRegressor",
    "TreeSettings",
    "TwoStageClassifier",
    "TwoStageRegressor",
]

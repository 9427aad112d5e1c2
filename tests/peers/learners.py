"""Models from imbalanced-learn, XGBoost and LightGBM. They are `learner` subjects as they are."""

import lightgbm
import xgboost
from imblearn import ensemble
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.naive_bayes import GaussianNB

FEW = {"n_estimators": 3}
LEARNERS = {
    "SMOTE_then_GaussianNB": make_pipeline(SMOTE(), GaussianNB()),
    "BalancedRandomForestClassifier": ensemble.BalancedRandomForestClassifier(**FEW),
    "RUSBoostClassifier": ensemble.RUSBoostClassifier(**FEW),
    "XGBClassifier": xgboost.XGBClassifier(**FEW),
    "XGBRegressor": xgboost.XGBRegressor(**FEW),
    "LGBMClassifier": lightgbm.LGBMClassifier(**FEW),
    "LGBMRegressor": lightgbm.LGBMRegressor(**FEW),
}
globals().update(LEARNERS)  # So that `labelbudget check` and a reproduction can name each.

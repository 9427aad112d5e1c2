"""What the lesson concludes and advises, and how far each thing is true.

A law holds on every case, a tendency in some share of draws, and a false claim is refuted by one
example. No share is written here: it is measured.
"""

from typing import Literal

from attrs import field

from labelspec.fields import must_be, require
from labelspec.records import record

DRAWS = 1000
"""How many independent draws a tendency's share is taken over."""

_words = must_be("some text", lambda text: isinstance(text, str) and text.strip())


@record
class Claim:
    """One statement, with its standing."""

    name: str = field(validator=must_be("an identifier", lambda name: str(name).isidentifier()))
    """The name of the law that it is, or else of its measurement or counterexample."""

    standing: Literal["law", "tendency", "false"]

    says: str = field(validator=_words)
    """The statement. A tendency's is measured as a difference, and holds where that is above 0."""

    ties_hold: bool = field(default=False, kw_only=True)
    """Whether a tendency also holds where the difference is 0."""

    truth: str = field(default="", kw_only=True)
    """What to say in place of a false claim."""

    law: str = field(default="", kw_only=True)
    """The law that states that truth, if one does."""

    def __attrs_post_init__(self) -> None:
        is_false, may_tie = self.standing == "false", self.standing == "tendency"
        require(bool(self.truth) == is_false, "Claim.truth", "given if it is false", self.truth)
        require(is_false or not self.law, "Claim.law", "given only if it is false", self.law)
        require(may_tie or not self.ties_hold, "Claim.ties_hold", "only of a tendency", True)


# fmt: off
CONCLUSIONS = (
    Claim("few_labels_beat_baseline", "tendency", "A tree on 30 labels beats the baseline."),
    Claim("all_labels_beat_baseline", "tendency", "A tree on every label beats the baseline."),
    Claim("every_budget_helps", "tendency", "Each larger budget scores higher than the last."),
    Claim("labels_pay_less_and_less", "tendency",
          "Each of the first 30 labels adds more accuracy than each label after the 400th."),
    Claim("two_clusters_add_nothing", "tendency",
          "Two clusters do no better than the baseline.", ties_hold=True),
    Claim("six_clusters_beat_baseline", "tendency", "Six clusters beat the baseline."),
    Claim("six_clusters_beat_two", "tendency", "Six clusters beat two."),
    Claim("six_clusters_beat_150_labels", "tendency",
          "Six clusters, at six labels, beat a tree on 150 labels."),
    Claim("pseudo_labels_beat_a_guess", "tendency",
          "Pseudo-labels are right more often than the commonest class is."),
    Claim("unlabelled_rows_help", "tendency",
          "Adding pseudo-labelled rows beats the 60 labelled rows alone."),
    Claim("directed_visits_find_more", "tendency",
          "Directed visits find more positives than as many random ones."),
    Claim("last_round_finds_more", "tendency", "The last round finds more than the first."),
    Claim("directed_visits_beat_baseline", "tendency",
          "The tree on the 120 visited rows beats the baseline."),
    Claim("directed_visits_buy_no_accuracy", "tendency",
          "That tree does no better than the semi-supervised one, which has half its labels.",
          ties_hold=True),
    Claim("supervised_is_most_accurate", "tendency",
          "Supervised is the most accurate of the four regimes."),
    Claim("unsupervised_is_best_value", "tendency",
          "Unsupervised gains the most over the baseline per label, of the four."),
    Claim("clustering_reads_no_label", "law", "Finding the clusters costs no label."),
    Claim("naming_buys_one_label_per_cluster", "law", "Naming K clusters costs K labels."),
    Claim("unbought_labels_change_nothing", "law",
          "A regime learns from no label but those that it paid for."),
    Claim("a_round_depends_only_on_earlier_rounds", "law",
          "A round of visits is directed only by what earlier visits found."),
    Claim("baseline_is_free", "false", "The baseline costs no labels.",
          truth="It reads train's labels to learn which class is commonest."),
)
"""What is concluded from the lesson's tables. Accuracy is on held-out rows."""

RULES_OF_THUMB = (
    Claim("error_rate_is_22", "false", "A model that is 88% right has an error rate of 22%.",
          truth="It is 12%.", law="accuracy_and_error_rate_sum_to_one"),
    Claim("precision_is_share_right", "false", "Precision is right predictions over all of them.",
          truth="That is accuracy. Precision is over the predicted positives alone.",
          law="precision_and_recall_are_of_one_class"),
    Claim("higher_threshold_misses_fewer", "false",
          "Raising the threshold to 0.65 guards against missed positives.",
          truth="It misses as many or more, and guards against false alarms.",
          law="higher_threshold_adds_no_positive"),
    Claim("large_samples_overfit", "false",
          "Too large a sample causes overfitting; fewer rows or more columns cure it.",
          truth="As a rule it is the other way round: see the two tendencies on the gap."),
    Claim("more_rows_narrow_the_gap", "tendency",
          "The gap from train to held-out accuracy is narrower with every label than with 30."),
    Claim("more_columns_widen_the_gap", "tendency",
          "At 150 labels, 30 more columns of noise widen that gap."),
    Claim("zero_error_proves_overfitting", "false", "Zero training error proves overfitting.",
          truth="Where a simple rule separates the classes, the test error can be zero too."),
    Claim("training_score_validates", "false", "Scoring on the training rows validates a model.",
          truth="That is resubstitution, which rewards memory.",
          law="techniques_are_judged_on_unseen_rows"),
    Claim("held_out_rows_cannot_change_the_winner", "law",
          "The test rows have no part in choosing a model."),
    Claim("error_is_higher_on_test", "tendency",
          "Test error is above training error, for the tree on every label."),
    Claim("only_supervised_goes_on_learning", "false",
          "A supervised model goes on learning, while an unsupervised one starts afresh.",
          truth="Either changes only when it is fitted again.",
          law="predicting_teaches_the_model_nothing"),
    Claim("rmse_scales_with_the_unit", "law",
          "An RMSE has to be read against the target's scale."),
)
"""What is commonly said of the supervised workflow."""
# fmt: on

CLAIMS = CONCLUSIONS + RULES_OF_THUMB

"""One metric of one model as a float, with the warnings that stand in for a table's counts."""

from __future__ import annotations

from frame_metrics._core.terms import total
from frame_metrics._declaration.definition import ChosenMetric
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.plan import run_plans
from frame_metrics._tables.models import Models
from frame_metrics._tables.skipping import Skipping, loses_over_a_tenth


def single_score(models: Models, metric: ChosenMetric) -> float:
    """One metric of one model over all rows, without the cost of a table."""
    ((bound,),), selection = models.bound([metric]), models.selection
    groups = selection.evaluation()
    if models.averaging:
        groups = selection.arrangement.groups(groups, ())
    skipping = Skipping(metric.name, bound)
    # Spark and DuckDB count skipped rows in the first pass. In memory that waits until needed.
    if groups.finest.engine.is_remote:
        groups.schedule(skipping.counts)
    if models.averaging:
        return _single_average(models, groups, skipping)
    ((value,),) = run_plans(groups, [bound.plan])
    skipping.warn_of_rows(groups)
    return float(value)


def _single_average(models: Models, groups: Evaluation, skipping: Skipping) -> float:
    from frame_metrics._tables.averaging import UnitScore

    averaging, arrangement = models.averaging, models.selection.arrangement
    assert averaging is not None
    plan = skipping.metric.plan
    units = averaging.units(arrangement, groups, [plan, skipping.plan_of_units])
    scores, is_skipped = map(UnitScore.numbered, range(2))
    present, is_scored = is_skipped.score.present, scores.score.present
    counts = total(is_skipped.score.number, present), total(1, present), total(1, is_scored)
    units.schedule(counts)
    ((value,),) = run_plans(units, [averaging.averaged(scores).plan])
    (skipped,), (known,), (scored,) = map(units.group_values, counts)
    if skipping.warn_of_rows(groups) or skipping.warn(skipped, known, "units", scored):
        return float(value)
    # This scores the units again, so it is only for a call in which many have no score.
    if loses_over_a_tenth(known, scored) and (perfect := skipping.plan_of_perfect_labels):
        units = averaging.units(arrangement, groups, [plan, perfect])
        could_be = UnitScore.numbered(1).score.present
        lost, whole = total(1, could_be & ~is_scored), total(1, could_be | is_scored)
        (unanswered,), (answerable,) = units.in_one_pass([lost, whole])
        skipping.warn_of_answers(unanswered, answerable)
    return float(value)

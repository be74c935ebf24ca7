"""Four questions about models, answered on real flights and penguins."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

import frame_metrics as fm

DATA = Path(__file__).parent / "data"
pl.Config(
    tbl_cols=-1,
    tbl_width_chars=100,
    fmt_str_lengths=50,
    float_precision=2,
    tbl_formatting="ASCII_MARKDOWN",
    tbl_hide_dataframe_shape=True,
    tbl_hide_column_data_types=True,
)
flights = pl.read_parquet(DATA / "flights.parquet")
penguins = pl.read_csv(DATA / "penguins.csv")

print("Which model predicts a flight's delay best? This is the mean error in minutes.")
models = {name: f"delay_{name}" for name in ("linear", "forest", "boosting")}
# The flights of one day share its weather, so the intervals resample whole days.
board = flights.metrics.leaderboard("arr_delay", models, "mae", ci=fm.Bootstrap(cluster="date"))
print(board.select("model", "rank", "value", "low", "high", "tied_with_best"))

print("\nWhere does the forest fail? This is its mean error in a slice, and in the other rows.")
features = ["carrier", "origin", "hour", "month"]
worst = flights.metrics.worst_slices("arr_delay", "delay_forest", features, "mae", top=2)
print(worst.select("slice", "n", "value", "rest"))

print("\nWhich threshold finds the most late flights, if nine alarms in ten must be right?")
best = flights.metrics.best_threshold(
    "late", "late_boosting", maximize="recall", at_least={"precision": 0.9}, by="origin"
)
print(best.select("origin", "threshold", "precision", "recall"))

print("\nHow many clusters of penguins are there, by their shape and by their species?")
measured = cs.ends_with("_mm", "_g")
scaled = penguins.with_columns((measured - measured.mean()) / measured.std())
metrics = ["silhouette", "adjusted_rand"]
scores = scaled.metrics.cluster_scores(measured, ["k2", "k3", "k4"], "species", metrics)
print(scores.select("model", *metrics))

print("\nNext, get a report on your own models: the README shows how.")

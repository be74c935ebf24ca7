"""The library's three jobs, on real flights and penguins."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

import frame_metrics  # noqa: F401  (gives frames their .metrics)

DATA = Path(__file__).parent / "data"
pl.Config(
    tbl_rows=-1,
    tbl_cols=-1,
    tbl_width_chars=150,
    float_precision=3,
    tbl_formatting="ASCII_MARKDOWN",
    tbl_hide_dataframe_shape=True,
    tbl_hide_column_data_types=True,
)
flights = pl.read_parquet(DATA / "flights.parquet")
penguins = pl.read_csv(DATA / "penguins.csv")

print("Three models' errors in arrival delay (minutes), per carrier\n")
models = {name: f"delay_{name}" for name in ("linear", "forest", "boosting")}
print(flights.metrics.evaluate("arr_delay", models, ["me", "mae", "rmse", "r2"], by="carrier"))

print("\nFlagging late flights: a threshold table, with AUC, per airport\n")
table = flights.metrics.threshold_table("late", "late_boosting", [0.25, 0.5, 0.75], by="origin")
auc = flights.metrics.roc_auc("late", "late_boosting", by="origin").select("origin", "roc_auc")
print(table.join(auc, on="origin", maintain_order="left"))

print("\nPenguins: k-means for several k, against the species\n")
measured = cs.ends_with("_mm", "_g")
scaled = penguins.with_columns((measured - measured.mean()) / measured.std())
scores = ["silhouette", "davies_bouldin", "dunn", "homogeneity", "completeness"]
print(scaled.metrics.cluster_scores(measured, ["k2", "k3", "k4", "k5", "k6"], "species", scores))

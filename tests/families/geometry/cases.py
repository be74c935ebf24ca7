"""The cases of this family in the common tests."""

from sklearn import metrics as sk

from tests.catalog.family import Family

FAMILY = Family(
    columns=(["x1", "x2"], "cluster"),
    remote_columns=(["y", "p"], "cluster"),
    resampled_columns=None,
    option_values={"noise": [-1], "distance": ["sqeuclidean", "manhattan", "cosine"]},
    not_remote=frozenset({"dunn"}),
    counting=frozenset({"inertia", "calinski_harabasz", "silhouette"}),
    scales=("plain", "offset", "tiny", "fine offset"),
    twins={
        "silhouette": sk.silhouette_score,
        "davies_bouldin": sk.davies_bouldin_score,
        "calinski_harabasz": sk.calinski_harabasz_score,
    },
)

"""The cases of this family in the common tests."""

from sklearn import metrics as sk

from tests.catalog.family import Family

FAMILY = Family(
    columns=("kind", "cluster"),
    remote_columns=("kind", "cluster"),
    resampled_columns=("kind", "seen"),
    option_values={"beta": [0.5], "average_method": ["geometric", "min", "max"]},
    counting=frozenset({"rand", "adjusted_rand", "fowlkes_mallows", "adjusted_mutual_info"}),
    twins={
        "homogeneity": sk.homogeneity_score,
        "completeness": sk.completeness_score,
        "v_measure": sk.v_measure_score,
        "rand": sk.rand_score,
        "adjusted_rand": sk.adjusted_rand_score,
        "mutual_info": sk.mutual_info_score,
        "normalized_mutual_info": sk.normalized_mutual_info_score,
        "adjusted_mutual_info": sk.adjusted_mutual_info_score,
        "fowlkes_mallows": sk.fowlkes_mallows_score,
    },
)

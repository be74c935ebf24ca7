"""A report's sections, in order. Each module on the left writes one, helped by those beside it.

    best        verdict
    absences
    scales
    in_use
    quality     leaks, outliers, baselines, classes, views
    diagnosis   symptoms
    segments    rivals, untested
    over_time   changes, episodes, movements, history, lost_classes
    failures    views
    trust

A report on clusterings has other sections, which are in `clusters` and `cluster_faults`.
"""

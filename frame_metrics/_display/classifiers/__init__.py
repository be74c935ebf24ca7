"""Charts of classifiers' curves, thresholds, labels and calibration."""

"""What the signatures of the accessor need of this family, which they do not load."""

IN_THRESHOLD_TABLE = ("precision", "recall", "fpr", "f1", "accuracy")
IN_CLASSIFICATION_REPORT = ("precision", "recall", "f1")

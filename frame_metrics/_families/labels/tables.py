"""Which label metrics the tables show. Signatures need this, so it imports nothing."""

IN_THRESHOLD_TABLE = ("precision", "recall", "fpr", "f1", "accuracy")
IN_CLASSIFICATION_REPORT = ("precision", "recall", "f1")

# The last rows of a classification report, and the average that each shows.
AVERAGES = {"accuracy": "micro", "macro": "macro", "weighted": "weighted"}
AVERAGES_OF_TAGS = {name: name for name in ("micro", "macro", "weighted", "samples")}

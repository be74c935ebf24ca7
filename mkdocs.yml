site_name: frame_metrics
site_description: Model evaluation where the data already is.
strict: true
# Pages are then files, which a browser can open without a server. The search needs one.
use_directory_urls: false

theme:
  name: material
  # The site loads nothing from another host.
  font: false
  features: [navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

extra_css: [site.css]

plugins:
  - search:
      # Dots part words too, so that "compare" finds df.metrics.compare.
      separator: '[\s\-.,:=()\[\]"]+'

hooks:
  - scripts/site_files.py
  - scripts/site_reference.py

markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here:
      - What do you want to do?: index.md
      - guide.md
      - Get a report in one call: report.md
      - from-scikit-learn.md
      - Follow a worked example: notebooks/README.md
  - Choose a model:
      - best-model.md
      - intervals.md
      - cross-validation.md
  - Find its weak spots:
      - segments.md
      - time.md
      - changes.md
      - faults.md
      - slices.md
      - audits.md
      - drift.md
  - Ship it:
      - production.md
  - Score your kind of model:
      - classifiers.md
      - thresholds.md
      - calibration.md
      - classes.md
      - multilabel.md
      - forecasts.md
      - search.md
      - clusters.md
      - custom-metrics.md
  - Show the results:
      - Make a table to hand over: tables.md
      - Draw a chart: charts.md
  - Bring your data:
      - frames.md
      - spark-and-duckdb.md
  - Look it up:
      - Metric reference: metrics.md
      - rules.md
      - interval-methods.md
      - production-methods.md
      - limits.md
      - performance.md
      - CHANGELOG.md
      - notebooks/data/README.md
      - API reference:
          - All names: api.md
          - api/analyses.md
          - api/charts.md
          - api/functions.md
          - api/methods.md
          - api/expressions.md
  - Change the library:
      - CONTRIBUTING.md
      - architecture.md
      - benchmarks/README.md

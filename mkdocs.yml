site_name: Overround
site_description: Walk-forward backtesting for sports betting
site_dir: build/site
use_directory_urls: false  # so that the pages also open from a disk
strict: true
hooks: [docs/site/hooks.py]
exclude_docs: |
  site/*.py
  __pycache__/
extra_css: [site/manual.css]
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md, examples]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the site loads nothing from other hosts
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey }

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences

nav:
  - Start:
      - index.md
      - install.md
      - first-backtest.md
      - examples.md
      - terms.md
  - Guide:
      - angles.md
      - own-model.md
      - compare.md
      - feeds.md
      - picks.md
      - logs.md
      - sweeps.md
      - audit.md
  - Topics:
      - Running:
          - scenarios.md
          - commands.md
          - python.md
          - results.md
          - report.md
          - cluster.md
      - Data:
          - data.md
          - files.md
          - joins.md
          - sports.md
      - Forecasts:
          - models.md
          - features.md
          - learners.md
          - networks.md
          - tuning.md
          - plugins.md
      - Bets:
          - betting.md
          - markets.md
          - strategies.md
          - accounts.md
  - Methods:
      - methods.md
      - time-and-money.md
      - luck.md
      - ratings.md
      - against-the-market.md
      - papers.md
      - papers-networks.md
      - speed.md
  - Reference:
      - reference/scenario.md
      - reference/data.md
      - reference/features.md
      - reference/models.md
      - reference/strategies.md
      - reference/commands.md
      - reference/python.md
  - Project:
      - contributing.md
      - architecture.md
      - changelog.md

site_name: graphfield
theme: readthedocs
nav:
  - index.md
  - Using it:
      - guide.md
      - labels.md
      - disease.md
      - planning.md
      - command-line.md
      - examples.md
      - coming-from.md
  - Data in and out:
      - files.md
      - libraries.md
      - pictures.md
      - saving.md
  - How it works:
      - model.md
      - engines.md
      - architecture.md
      - benchmarks.md
  - Theory:
      - dimension.md
      - theory.md
      - experiments.md
  - reference.md
exclude_docs: |
  *.py
  __pycache__
validation:
  anchors: warn
  omitted_files: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/doctests.py]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            members_order: source
            merge_init_into_class: true

site_name: permsmith
site_description: Permutations that must obey a rule
site_dir: build/site
use_directory_urls: false  # So that the site also works from a disk.
hooks: [tools/site_pages.py]

# tools/site_pages.py makes index.md from the README, and the pages in reference/ from the code.
nav:
  - Home: index.md
  - installing.md
  - Tutorials:
      - tutorials/trial-list.md
      - tutorials/failing-solution.md
      - tutorials/gift-exchange.md
  - Guides:
      - page.md
      - shuffling.md
      - rules.md
      - families.md
      - problems.md
      - judge.md
      - rosters.md
      - people-files.md
      - delivery.md
  - Background:
      - glossary.md
      - methods.md
      - performance.md
      - draw-format.md
      - architecture.md
  - Python reference:
      - reference/permsmith.md
      - reference/operations.md
      - reference/rules.md
      - reference/stats.md
      - reference/roster.md
  - Command reference:
      - reference/commands/overview.md
      - reference/commands/shuffle.md
      - reference/commands/families.md
      - reference/commands/solve.md
      - reference/commands/judge.md
      - reference/commands/roster.md
      - reference/commands/app.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # No page loads anything from another site.
  features: [navigation.sections, navigation.footer, content.code.copy]

extra_css: [site.css]

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [tools/site_pages.py]
            docstring_style: google
            docstring_section_style: list
            docstring_options: { warn_missing_types: false, returns_multiple_items: false, returns_named_value: false }
            filters: ["!^_", "^__(bool|contains|iter)__$"]
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_members_full_path: false
            show_source: false

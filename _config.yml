title: Bayesian Spectral Inference
author: The Bayesian Spectral Inference authors
copyright: "2027"
logo: book/_static/logo.svg
only_build_toc_files: true
exclude_patterns: [".*", "**.ipynb_checkpoints", _build, build]

# Readers see the stored outputs, which are the ones that nbval tests.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

# For the Binder buttons. If empty, these come from the git remote and the current branch.
repository:
  url: ""  # https://github.com/OWNER/NAME or https://gitlab.com/OWNER/NAME
  branch: ""

launch_buttons:
  binderhub_url: https://mybinder.org
  notebook_interface: jupyterlab

html:
  favicon: book/_static/logo.svg
  extra_footer: Text under CC BY 4.0, code under the MIT License.

sphinx:
  recursive_update: true
  local_extensions:
    tools.course.extension: .
    tools.moving.extension: .
    tools.repository: .
    tools.site.extension: .
    tools.source.extension: .
  config:
    # The whole list, so as to leave out Jupyter Book's sphinx_thebe, which the book does not use
    # and whose script would be declared twice on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx-mathjax-offline
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_proof
      - tools.course.extension
      - tools.moving.extension
      - tools.repository
      - tools.site.extension
      - tools.source.extension
    autodoc_typehints: none
    napoleon_use_ivar: true
    default_role: code
    nb_merge_streams: true
    html_use_index: false  # the book has an index of its own
    html_static_path: [book/_static]
    html_scaled_image_link: false
    templates_path: [book/_templates]
    myst_heading_anchors: 3  # the index and the maps link to headings
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      logo: {text: Bayesian Spectral Inference, alt_text: " "}
      toc_title: On this page
      pygments_light_style: github-light
      pygments_dark_style: github-dark

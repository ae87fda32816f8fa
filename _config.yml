title: Least Squares and Maximum Likelihood
author: The ols-mle-companion maintainers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, dist, lib, tests]

# lib.book.extension executes every notebook on every build, and stops at an error or a warning.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

latex:
  use_jupyterbook_latex: false
  latex_engine: xelatex
  latex_documents:
    targetname: book.tex

sphinx:
  config:
    # Jupyter Book's own list adds Thebe, which needs a network and whose script fails on load.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx.ext.viewcode
      - lib.book.extension
    add_module_names: false
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    default_role: literal
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_math_renderer: katex
    html_show_copyright: false
    html_static_path: [chapters/_static]
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []  # without this the menu button is dead on phones
      search_bar_text: Search this book
      use_download_button: true
      use_fullscreen_button: false
    language: en
    toc_object_entries: false
    myst_dmath_double_inline: true
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide code
    nb_code_prompt_show: Show code
    nb_render_markdown_format: myst
    napoleon_use_ivar: true
    napoleon_use_param: false
    nitpick_ignore_regex: [["py:.*", ".*"]]  # types in docstrings have no pages here
    nitpicky: true
    numfig: false
    latex_domain_indices: false
    latex_elements:
      extraclassoptions: openany,oneside
      figure_align: H
      preamble: |
        \usepackage{amssymb,booktabs,needspace,newunicodechar}
        \newunicodechar{ᵀ}{\ensuremath{^\top}}
        \newunicodechar{ᵢ}{\textsubscript{i}}
      fncychap: ""
      printindex: ""
      tableofcontents: \renewcommand{\contentsname}{Contents}\sphinxtableofcontents

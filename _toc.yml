format: jb-book
root: chapters/index
parts:
  - caption: Practise
    chapters:
      - file: chapters/check
      - file: chapters/progress
  - caption: "Part I: Least squares"
    numbered: 1
    chapters:
      - file: chapters/01_projection
      - file: chapters/02_annihilator
      - file: chapters/03_orthogonality
      - file: chapters/04_unbiasedness
      - file: chapters/05_variance
      - file: chapters/06_error_variance
      - file: chapters/07_partitioned_matrices
      - file: chapters/08_frisch_waugh_lovell
      - file: chapters/09_asymptotic_tools
      - file: chapters/10_ols_asymptotics
  - caption: "Part II: Maximum likelihood"
    numbered: 1
    chapters:
      - file: chapters/11_likelihood
      - file: chapters/12_score
      - file: chapters/13_information
      - file: chapters/14_logit
      - file: chapters/15_bradley_terry
  - caption: Appendices
    chapters:
      - file: chapters/appendix/formulas
      - file: chapters/appendix/midterm
      - file: chapters/appendix/midterm2
      - file: chapters/appendix/your_data
      - file: chapters/appendix/teaching
      - file: chapters/appendix/ledger
      - file: chapters/appendix/slide_notes
      - file: chapters/appendix/worksheets
      - file: chapters/appendix/reference
      - file: chapters/appendix/checker
      - file: chapters/appendix/accuracy_and_speed

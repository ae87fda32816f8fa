"""Problems that are answered in text, and marked alike in the site, in JupyterLab and in bulk.

>>> from lib.practice import read_problem_set
>>> (square,) = read_problem_set('''
... [problem set]
... format: 1
... [1]
... setting: let a, b be numbers
... work out: (a + b)^2 - (a - b)^2
... ''').problems
>>> square.mark("4ba").outcome, square.mark("2b^2").outcome
('right', 'wrong')
"""

from lib.practice.catalogue import problem
from lib.practice.problem_set import ProblemSet, ProblemSetError, read_problem_set
from lib.practice.statement import Problem

__all__ = ["Problem", "ProblemSet", "ProblemSetError", "problem", "read_problem_set"]

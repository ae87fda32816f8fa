"""What each `use` line declares: the book's notation for a family of chapters, and no model."""

_DESIGN = r"""
let X be random full rank n x p
let x_i be the rows of X
let \beta be constant p x 1
"""
_FIT = r"""
let \hat\beta = (X'X)^{-1} X'Y
let \hat Y = X\hat\beta
let \hat\epsilon = Y - X\hat\beta
let P = X(X'X)^{-1}X'
let M = I - P
"""
SETTINGS = {
    "regression": rf"""
{_DESIGN}
let Y, \epsilon be random n x 1
{_FIT}
let h_{{ij}} be the entries of P
let h_i = h_{{ii}}
""",
    "partitioned regression": r"""
let X_1 be random full rank n x p_1
let X_2 be random full rank n x p_2
let Y, \epsilon be random n x 1
let \beta_1 be constant p_1 x 1
let \beta_2 be constant p_2 x 1
let X = [X_1, X_2]
let P_1 = X_1(X_1'X_1)^{-1}X_1'
let P_2 = X_2(X_2'X_2)^{-1}X_2'
let M_1 = I - P_1
let M_2 = I - P_2
"""
    + _FIT
    + r"""
let \hat\beta_1 = [I_{p_1}, 0_{p_1 \times p_2}] \hat\beta
let \hat\beta_2 = [0_{p_2 \times p_1}, I_{p_2}] \hat\beta
""",
    "likelihood": r"""
let Y_i be random numbers, i = 1..n
let \bar Y = \frac1n \sum_i Y_i
let \mu be a constant number
let \theta be a constant probability
let \lambda, \sigma be constant positive numbers
""",
    "logit": rf"""
{_DESIGN}
let Y_i be random binary numbers, i = 1..n
let \pi_i = \frac{{1}}{{1 + \exp(-x_i'\beta)}}
let \ell(\beta) = \sum_i [Y_i \log\pi_i + (1 - Y_i)\log(1 - \pi_i)]
""",
    "Bradley-Terry": r"""
let \beta_j be constant numbers, j = 1..J
let W_{jk} be random nonnegative numbers, j, k = 1..J
let \theta_j = e^{\beta_j}
let N_{jk} = W_{jk} + W_{kj}
let \pi_{jk} = \frac{\theta_j}{\theta_j + \theta_k}
let \ell = \sum_{j<k} (W_{jk}\log\pi_{jk} + W_{kj}\log\pi_{kj})
""",
}

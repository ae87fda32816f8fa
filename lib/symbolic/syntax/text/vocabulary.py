"""The words and signs of a worksheet, and the other ways in which people spell them."""

from lib.symbolic.syntax import names


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {other: one for one, others in spellings.items() for other in (one, *others.split())}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = frozenset(names.GREEK)
SIGNS = _table(
    {
        "=": r"== := ≔ ≡ \equiv \coloneqq \triangleq",
        "!=": r"≠ \ne \neq",
        "<": r"\lt",
        ">": r"\gt",
        "<=": r"≤ ⩽ ⪯ ≼ \le \leq \leqslant \preceq \preccurlyeq",
        ">=": r"≥ ⩾ ⪰ ≽ \ge \geq \geqslant \succeq \succcurlyeq",
        r"\succ": "≻",
        r"\prec": "≺",
        "->": r"--> → ⟶ \to \rightarrow \longrightarrow",
        "->d": r"⇝ \rightsquigarrow \leadsto",
        r"\pm": r"± ∓ +- +/- \mp",
        "~": r"∼ \sim",
        "so": r"=> ==> <=> ⇒ ⟹ ⇔ ⟺ ∴ \implies \Rightarrow \Longrightarrow \therefore \iff "
        r"\Leftrightarrow \Longleftrightarrow So hence Hence thus Thus therefore Therefore "
        "then Then",
        "for": r"∀ \forall For if when whenever with",
        "and": r"And \land",
        "-": "− – — ‐ ‑",
        "*": r"%*% @ · ⋅ ∙ • ∗ \cdot \ast \star",
        r"\times": "×",
        "/": r"÷ ∕ ⁄ \div",
        "^": "** ˆ",
        "'": r"′ ’ ‘ ´ ʹ ʼ \prime",
        r"\top": r"⊤ \intercal",
        "|": r"∣ \vert \lvert \rvert",
        "given": r"\mid",
        r"\|": r"‖ ∥ \Vert \lVert \rVert",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\langle": "⟨ 〈",
        r"\rangle": "⟩ 〉",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "..": r"... … ⋯ \dots \ldots \cdots \dotsc",
        r"\in": "∈",
        r"\infty": "∞",
        r"\approx": "≈",
        r"\perp": r"⊥ ⟂ ⫫ \indep",
        r"\partial": "∂",
        r"\nabla": "∇",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\sqrt": "√",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
        r"\binom": r"\dbinom \tbinom",
        r"\hat": r"\widehat",
        r"\bar": r"\overline",
        r"\tilde": r"\widetilde",
        r"\epsilon": r"\varepsilon ɛ eps varepsilon",
        r"\phi": r"\varphi",
        r"\theta": r"\vartheta",
        r"\ell": "ℓ",
        r"\quad": r"\qquad",
        "since": r"\because because using where",
        r"\\": r"\cr \newline",
        "let": "Let define Define",
        "assume": "Assume suppose Suppose",
        "use": "Use",
    }
)
# Phrases that count as one word, as regular expressions.
PHRASES = {
    "positive semidefinite": r"(positive[ -]+semi[ -]?|non-?negative[ -]+)definite|psd|p\.s\.d\.?",
    "negative semidefinite": r"negative[ -]+semi[ -]?definite",
    "positive definite": r"positive[ -]+definite",
    "negative definite": r"negative[ -]+definite",
    "full rank": r"(of +)?full[ -]+(column[ -]+)?rank",
    "invertible": r"non-?singular|(\^\{?-1\}?|⁻¹)\$? +exists",
    "nonnegative": r"non-negative",
    "nonpositive": r"non-positive",
    "nonzero": r"non-zero",
    "probability": r"a probability|(\\in|∈) *\( *0, *1 *\)",
    "iid": r"i\.i\.d\.?|iid|independent(ly)?( and|,)? identically distributed",
    "independent": r"(mutually +)?independent(ly)?|indep",
    "for": r"for +(all|each|every|any)",
    "given": r"conditional(ly)? +on",
    "maximises": r"maximi[sz]es",
    "minimises": r"minimi[sz]es",
    "so": r"if and only if|iff|it follows that|we (have|get|obtain|find)( that)?:?|"
    r"which (gives|implies)|so that",
    "chisq": r"chi-?squared?",
    "!=": r"\\not *= *",
    "Var": r"\\mathbb\{V\}(\\text|\\mathrm)?(\{ar\}|ar)",
    "Cov": r"\\mathbb\{C\}(\\text|\\mathrm)?(\{ov\}|ov)",
    r"\perp": r"\\perp(\\!| )*\\perp",
    "binary": r"(\\in|∈) *\\?\{ *0, *1 *\\?\}",
}
RELATIONS = _words(r"= != < <= > >= \succ \prec ->p ->d")
_PLAIN_FUNCTIONS = _words(
    "exp sqrt abs factorial det norm diag transpose crossprod tcrossprod cbind rbind pnorm dnorm "
    "mean MSE"
)
FUNCTIONS = {name: name for name in sorted(_PLAIN_FUNCTIONS)} | _table(
    {
        "log": "ln",
        "tr": "Tr trace Trace",
        "rank": "Rank rk",
        "inv": "solve",
        "choose": "binom",
        "logit": "qlogis",
        "expit": "plogis logistic sigmoid invlogit",
        "Var": "var VAR",
        "Cov": "cov COV",
        "Corr": "corr cor Cor",
        "sd": "SD",
        "Bias": "bias",
        "Pr": "Prob",
    }
)
LAWS = _table(
    {
        "Bernoulli": "Bern Ber bernoulli",
        "binomial": "Binomial Binom Bin",
        "Poisson": "Pois Poiss poisson",
        "normal": "Normal MVN",
        "exponential": "Exponential Exp Expo",
        "gamma": "Gamma Gam",
        "chi-squared": "chisq ChiSquared",
        "uniform": "Uniform Unif",
        "finite": "Finite",
        "mean": "Mean",
    }
)
FAMILIES = LAWS | {"N": "normal", "U": "uniform", r"\Gamma": "gamma", r"\chi": "chi-squared"}
ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde", "\u0307": "dot"}
UPRIGHT = _words(r"\mathrm \operatorname \text \textrm \textit \textbf \textnormal \textup \mbox")
TEXT = UPRIGHT - {r"\mathrm", r"\operatorname"}
BOLD = _words(r"\symbf \mathbf \boldsymbol \bm \pmb \mathbb \mathbbm \mathds \vec")
FONTS = (
    UPRIGHT
    | BOLD
    | _words(r"\mathit \mathsf \texttt \mathcal \mathscr \mathop \boxed \cancel \ensuremath")
    | _words(r"\mathrel \mathbin \bcancel \xcancel")
)
SWITCHES = {r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\cal": r"\mathcal"}
# These change the look of a formula and not its meaning. The second kind takes an argument.
IGNORED = _words(
    r"\, \; \: \! \> \displaystyle \textstyle \limits \nolimits \nonumber \notag \middle \bf \rm "
    r"\thinspace \enspace \hline \qedhere \allowbreak \blacksquare \square \qed \checkmark ∎ □ ✓"
    r" \it \sf \small \footnotesize \normalsize \large \Large \scriptstyle \hfill"
) | {f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")}
IGNORED_WITH_ARGUMENT = _words(r"\label \hspace \vspace \phantom \hphantom \vphantom \color")
MATRICES = _words("bmatrix pmatrix Bmatrix vmatrix matrix smallmatrix array")
OPENING = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\langle": r"\rangle"}
CLOSING = frozenset(OPENING.values())

BOTH_WAYS = _words(r"<=> ⇔ ⟺ \iff \leftrightarrow \longleftrightarrow iff") | {"if and only if"}
